import { inspect, types } from 'node:util';
import {
  type Call,
  type Compute,
  CoppiceError,
  type DataType,
  type EvalContext,
  type Primitive,
  sqlTypeName,
  type Value,
} from '@coppice/core';
import { converter, JS_FORM, type SqlValue } from '../values/convert.ts';
import { CallTimer } from './call-timer.ts';
import { readerOf } from './returned-value.ts';

export interface UserFunction {
  readonly name: string;
  readonly params: readonly DataType[];
  readonly returns: DataType;
  readonly deterministic: boolean;
  readonly callOnNull: boolean;
  readonly body: (...args: SqlValue[]) => unknown;
}

/**
 * A JavaScript function as a registry entry, which is planned, pruned with and evaluated like any other.
 * Its public fields are plain data, and all that a message to a worker copies of it.
 */
export class UserFunctionEntry implements Primitive {
  readonly name: string;
  readonly params: Primitive['params'];
  readonly returns: DataType;
  readonly summary: string;
  readonly registered: CallTimer = new CallTimer();
  readonly nulls: Primitive['nulls'];
  readonly deterministic: Primitive['deterministic'];
  readonly #declared: UserFunction;

  constructor(declared: UserFunction) {
    const { name, params, returns, deterministic, callOnNull } = declared;
    this.name = name;
    this.params = Object.fromEntries(params.map((type, i) => [`arg${i + 1} ${sqlTypeName(type)}`, type]));
    this.returns = returns;
    this.summary = `A JavaScript function that returns ${sqlTypeName(returns)}.`;
    this.nulls = callOnNull ? 'handled' : undefined;
    this.deterministic = deterministic ? undefined : false;
    this.#declared = declared;
  }

  prepare(_: Call, context: EvalContext): Compute {
    const compute = rowFunction(this.#declared, context);
    return { row: (...row: Value[]) => this.registered.call(compute, row) };
  }
}

function rowFunction({ name, params, returns, body }: UserFunction, context: EvalContext): (row: Value[]) => Value {
  const converters = params.map((type) => converter(type, JS_FORM));
  const argumentsOf = (row: readonly Value[]): SqlValue[] => row.map((value, i) => converters[i](value));
  const read = readerOf(returns, context);
  const failure = (row: readonly Value[], problem: string, hint: string, options?: ErrorOptions): CoppiceError => {
    const message = `${name}(${argumentsOf(row).map(shown).join(', ')}) ${problem}`;
    return new CoppiceError({ code: 'FAILED_EXECUTE_UDF', message, hint }, options);
  };

  return (row) => {
    const args = argumentsOf(row);
    let result: unknown;
    try {
      result = body(...args);
    } catch (cause) {
      const problem = `threw ${types.isNativeError(cause) ? `${cause.name}: ${cause.message}` : shown(cause)}`;
      throw failure(row, problem, 'Mend the function, or keep such rows from it with CASE.', { cause });
    }
    const value = read(result);
    if (value !== undefined) return value;
    if (!types.isPromise(result)) {
      const problem = `returned ${shown(result)}, which is not a value of ${sqlTypeName(returns)}.`;
      throw failure(row, problem, 'Return a value of the declared type, or null.');
    }
    // Left alone, its rejection would end the process.
    result.catch(() => undefined);
    throw failure(row, 'returned a promise.', 'A function in SQL is synchronous. Load what it needs before the query.');
  };
}

function shown(value: unknown): string {
  return inspect(value, { maxStringLength: 200, maxArrayLength: 10, breakLength: Infinity });
}
