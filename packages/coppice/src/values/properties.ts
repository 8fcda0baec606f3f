// What a field can name in a program's object: its own properties, and the getters and values that it inherits.
// Methods do not, nor does what every object has, so a missing `constructor` or `__proto__` is NULL.

const NONE: ReadonlySet<string> = new Set();
const inheritedByPrototype = new WeakMap<object, ReadonlySet<string>>();

/** Its own come last, so that they win in a map by name. */
export function propertyNames(record: object): string[] {
  return [...inheritedNames(record), ...Object.keys(record)];
}

export function propertyOf(record: object, name: string): unknown {
  return Object.hasOwn(record, name) || inheritedNames(record).has(name) ? Reflect.get(record, name) : undefined;
}

function inheritedNames(record: object): ReadonlySet<string> {
  const prototype: object | null = Object.getPrototypeOf(record);
  if (prototype === null || prototype === Object.prototype) return NONE;
  let names = inheritedByPrototype.get(prototype);
  if (names === undefined) {
    const data = Object.entries(Object.getOwnPropertyDescriptors(prototype)).filter(isData);
    names = new Set([...data.map(([name]) => name), ...inheritedNames(prototype)]);
    inheritedByPrototype.set(prototype, names);
  }
  return names;
}

/** An object from another realm has another `Object.prototype`, whose one getter is `__proto__`. */
function isData([name, { get, enumerable, value }]: [string, PropertyDescriptor]): boolean {
  return get ? name !== '__proto__' : enumerable === true && typeof value !== 'function';
}
