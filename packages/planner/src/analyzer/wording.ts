import { nameKey } from '@coppice/core';
import type { Expression } from '@coppice/sql';

/** Equal for syntax that differs only in its place in the text and in the case of names. */
export function wording(syntax: Expression): string {
  return JSON.stringify(syntax, (key, value: unknown) => {
    if (key === 'span') return undefined;
    if (typeof value === 'bigint') return String(value);
    return key === 'text' && typeof value === 'string' ? nameKey(value) : value;
  });
}
