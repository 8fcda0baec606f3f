import { VALUE_CHOICES, type ValueOptions } from '../values/forms.ts';
import { checkOptions, invalidArgument } from './arguments.ts';

/** Checks the choices, and lays them over those already made. */
export function chooseValues(given: ValueOptions = {}, inherited: ValueOptions = {}): ValueOptions {
  checkOptions('values', given, Object.keys(VALUE_CHOICES));
  const chosen = Object.entries(given).filter(([, choice]) => choice !== undefined);
  for (const [key, choice] of chosen) {
    const choices: readonly unknown[] = Reflect.get(VALUE_CHOICES, key);
    if (!choices.includes(choice)) throw invalidArgument(`values.${key}`, `one of ${choices.join(', ')}`, choice);
  }
  return { ...inherited, ...Object.fromEntries(chosen) };
}
