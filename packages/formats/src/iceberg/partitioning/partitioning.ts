import { type Leaf, leavesOf, type Primitive } from '../metadata/schema.ts';
import { type SpecField, schemaWithId, specWithId, type TableMetadata } from '../metadata/table-metadata.ts';
import { type Transform, transformOf } from './transforms.ts';

/** A field of a partition spec, bound to its source column. */
export interface PartitionField {
  readonly spec: SpecField;
  readonly source: Leaf | undefined;
  /** Absent if it is `void` or unknown, so that its values say nothing about rows. */
  readonly transform: Transform | undefined;
  readonly type: Primitive | undefined;
}

/** A table's partition specs, as they apply to one of its schemas. */
export class Partitioning {
  /** By id, those of the schema, and then those that only other schemas have. */
  readonly leaves: ReadonlyMap<number, Leaf>;
  readonly #metadata: TableMetadata;
  readonly #bound = new Map<number, readonly PartitionField[]>();

  constructor(metadata: TableMetadata, schemaId?: number) {
    const schemas = [...metadata.schemas, schemaWithId(metadata, schemaId)];
    this.leaves = new Map(schemas.flatMap((schema) => leavesOf(schema)).map((leaf) => [leaf.id, leaf]));
    this.#metadata = metadata;
  }

  fieldsOf(specId: number): readonly PartitionField[] {
    const fields = this.#bound.get(specId) ?? specWithId(this.#metadata, specId).fields.map((each) => this.#bind(each));
    this.#bound.set(specId, fields);
    return fields;
  }

  /** By field id, where a partition has the very value of a column. Struct fields are left out. */
  identityLevels(specId: number): Map<number, number> {
    const isColumn = ({ spec, source }: PartitionField): boolean =>
      spec.transform === 'identity' && source?.lineage.length === 1;
    return new Map(
      this.fieldsOf(specId).flatMap((field, level) => (isColumn(field) ? [[field.spec['source-id'], level]] : [])),
    );
  }

  /** Version 1 drops a field from a spec by making it `void`. */
  isUnpartitioned(specId: number): boolean {
    return this.fieldsOf(specId).every(({ spec }) => spec.transform === 'void');
  }

  #bind(spec: SpecField): PartitionField {
    const source = this.leaves.get(spec['source-id']);
    const transform = source && transformOf(spec.transform, source.type);
    return {
      spec,
      source,
      transform,
      type: spec.transform === 'void' ? (source?.type ?? 'int') : transform?.resultType,
    };
  }
}

/** A field whose values a writer can compute. Only `void` has no transform. */
export interface WritableField extends PartitionField {
  readonly source: Leaf;
  readonly type: Primitive;
}
