type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;

/** Compiles only if the two types are the same. `any` is the same only as itself. */
export declare function exactly<Actual, Expected>(
  ...mismatch: Same<Actual, Expected> extends true ? [] : [Actual]
): void;

// @ts-expect-error
exactly<number, number | null>();
// @ts-expect-error
exactly<ReturnType<typeof JSON.parse>, number>();
