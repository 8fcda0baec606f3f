import { CoppiceError, type DataType, type Field, type Value } from '@coppice/core';
import { isDeclaredNotNull } from '@coppice/sql';

// The casts in this file rest on the table in `Value`, which says how each type is held.

/** Refuses a NULL in a field, at any depth, that its schema declared NOT NULL. `subject` names the row in errors. */
export function checkNotNull(values: readonly Value[], fields: readonly Field[], subject: string): void {
  fields.forEach((field, i) => {
    const path = `${subject}.${field.name}`;
    if (values[i] === null && isDeclaredNotNull(field)) {
      const message = `${path} holds NULL, and is declared NOT NULL.`;
      throw new CoppiceError({ code: 'NOT_NULL_ASSERT_VIOLATION', message, hint: 'Change the value or the schema.' });
    }
    checkInside(values[i], field.type, path);
  });
}

function checkInside(value: Value, type: DataType, subject: string): void {
  if (value === null) return;
  if (type.kind === 'struct') checkNotNull(value as readonly Value[], type.fields, subject);
  if (type.kind === 'array')
    for (const element of value as readonly Value[]) checkInside(element, type.element, subject);
  if (type.kind === 'map') {
    for (const [key, item] of value as readonly (readonly Value[])[]) {
      checkInside(key, type.key, subject);
      checkInside(item, type.value, subject);
    }
  }
}
