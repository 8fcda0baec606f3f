import { type DataType, type Field, typeName } from '@coppice/core';

export function quoted(name: string): string {
  return `\`${name.replaceAll('`', '``')}\``;
}

/** Unlike in messages, every name is quoted, since a cluster may reserve words. */
export function typeText(type: DataType): string {
  switch (type.kind) {
    case 'array':
      return `array<${typeText(type.element)}>`;
    case 'map':
      return `map<${typeText(type.key)}, ${typeText(type.value)}>`;
    case 'struct':
      return `struct<${schemaText(type.fields)} >`;
    default:
      return typeName(type);
  }
}

export function schemaText(fields: readonly Field[]): string {
  return fields.map(({ name, type }) => `${quoted(name)} ${typeText(type)}`).join(', ');
}

export function castText(text: string, type: DataType): string {
  return `CAST(${text} AS ${typeText(type)})`;
}
