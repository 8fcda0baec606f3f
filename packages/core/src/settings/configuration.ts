import { CoppiceError } from '../errors/coppice-error.ts';
import { type SettingDefinition, settingNamed } from './registry.ts';
import { DEFAULT_SETTINGS, type Settings } from './settings.ts';

/** Settings together with the text they were given as. Immutable, so a running query never sees a later SET. */
export class Configuration {
  readonly settings: Settings;
  readonly #given: ReadonlyMap<SettingDefinition, string>;

  static of(values: Readonly<Record<string, string | number | boolean>>): Configuration {
    const defaults = new Configuration(DEFAULT_SETTINGS, new Map());
    return Object.entries(values).reduce((all, [name, value]) => all.with(name, String(value)), defaults);
  }

  private constructor(settings: Settings, given: ReadonlyMap<SettingDefinition, string>) {
    this.settings = settings;
    this.#given = given;
  }

  with(name: string, value: string): Configuration {
    const definition = settingNamed(name);
    const text = value.trim();
    const change = definition.apply(text);
    if (change === undefined) {
      throw new CoppiceError({
        code: 'INVALID_CONF_VALUE',
        message: `"${text}" is not a valid value for ${definition.name}.`,
        hint: `Use ${definition.expected}.`,
      });
    }
    return new Configuration({ ...this.settings, ...change }, new Map(this.#given).set(definition, text));
  }

  /** With one setting as it is in `other`. */
  withValueFrom(other: Configuration, name: string): Configuration {
    const reset = settingNamed(name);
    const given = [...this.#given].filter(([definition]) => definition !== reset);
    const kept = [...given, ...[...other.#given].filter(([definition]) => definition === reset)];
    return Configuration.of(Object.fromEntries(kept.map(([definition, text]) => [definition.name, text])));
  }

  /** The settings that were given, whatever their defaults are. */
  get given(): SettingDefinition[] {
    return [...this.#given.keys()];
  }

  textOf(definition: SettingDefinition): string {
    return this.#given.get(definition) ?? definition.defaultText;
  }
}
