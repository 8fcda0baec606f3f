// Posting a message copies all of it in one step, which outlasts a turn for the plan of a long statement,
// or for a row group of thousands of columns.

/** More fields for one object, array or map of some data that is being rebuilt. */
export interface Installment {
  /** The keys that lead to it from the top. */
  readonly path: readonly Key[];
  readonly fields: readonly Field[];
}

/** A map's keys must be such too. */
type Key = string | number;
type Field = readonly [Key, unknown];

/** About a millisecond of copying. */
const VALUES_PER_INSTALLMENT = 8192;

export function fitsOneMessage(data: object): boolean {
  return roomAfter(data, VALUES_PER_INSTALLMENT) >= 0;
}

/** Cuts plain data up. A long part comes first as an empty one, which later installments fill. */
export function* installmentsOf(data: object, path: readonly Key[] = []): Generator<Installment> {
  let fields: Field[] = [];
  let room = VALUES_PER_INSTALLMENT;
  for (const [key, part] of Array.isArray(data) || data instanceof Map ? data.entries() : Object.entries(data)) {
    const size = VALUES_PER_INSTALLMENT - roomAfter(part, VALUES_PER_INSTALLMENT);
    const isLong = size > VALUES_PER_INSTALLMENT;
    fields.push([key, isLong ? emptyLike(part) : part]);
    room -= size;
    if (room >= 0) continue;
    yield { path, fields };
    [fields, room] = [[], VALUES_PER_INSTALLMENT];
    if (isLong) yield* installmentsOf(part, [...path, key]);
  }
  if (fields.length > 0) yield { path, fields };
}

/** Installments must be added in their order. */
export function addInstallment(data: object, { path, fields }: Installment): void {
  const target = path.reduce<object>(
    (parent, key) => (parent instanceof Map ? parent.get(key) : Reflect.get(parent, key)),
    data,
  );
  for (const [key, part] of fields) {
    if (target instanceof Map) target.set(key, part);
    else Reflect.set(target, key, part);
  }
}

/** Takes one off for each value, and stops once there is no room. A buffer counts as one, and is never cut. */
function roomAfter(data: unknown, room: number): number {
  let left = room - 1;
  if (typeof data !== 'object' || data === null) return left;
  const parts = partsOf(data);
  for (let i = 0; i < parts.length && left >= 0; i++) left = roomAfter(parts[i], left);
  return left;
}

function partsOf(data: object): readonly unknown[] {
  if (data instanceof Map) return [...data.values()];
  return Array.isArray(data) ? data : data.constructor === Object ? Object.values(data) : [];
}

function emptyLike(part: unknown): object {
  return Array.isArray(part) ? [] : part instanceof Map ? new Map() : {};
}
