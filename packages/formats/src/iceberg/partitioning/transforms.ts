import { BINARY, type PartitionTransform, partitionTransform } from '@coppice/core';
import { type Primitive, primitiveSqlType } from '../metadata/schema.ts';
import { encodeValue } from '../metadata/values.ts';

export interface Transform extends Omit<PartitionTransform, 'resultType'> {
  readonly resultType: Primitive;
}

/** A transform on an Iceberg type, if it is known and applies. */
export function transformOf(name: string, type: Primitive): Transform | undefined {
  const hashesUuid = type === 'uuid' && name.startsWith('bucket');
  const sqlType = hashesUuid ? BINARY : primitiveSqlType(type);
  const transform = sqlType && partitionTransform(name, sqlType);
  if (transform === undefined) return undefined;
  const keepsType = name === 'identity' || name.startsWith('truncate');
  const resultType = keepsType ? type : transform.resultType.kind;
  if (!hashesUuid) return { ...transform, resultType };
  return { ...transform, resultType, apply: (value) => transform.apply(encodeValue(type, value)) };
}
