// The messages of `schema.ts`. A 64-bit integer is sent as text, and comes back as a number.

export interface Literal {
  readonly binary?: Uint8Array;
  readonly tinyint?: number;
  readonly smallint?: number;
  readonly int?: number;
  readonly bigint?: string;
  readonly float?: number;
  readonly double?: number;
  readonly decimal?: { readonly text: string; readonly precision: number; readonly scale: number };
  readonly string?: string;
  readonly timestampNtz?: string;
  readonly months?: number;
  readonly duration?: string;
}

export type Options = Readonly<Record<string, string>>;

export interface Files {
  readonly format: string;
  readonly paths: readonly string[];
  /** As DDL. Without it, Spark looks at the files. */
  readonly schema?: string;
  readonly options?: Options;
}

/** A table that the cluster reads by itself. */
export type Read = { readonly files: Files } | { readonly table: { readonly name: string } };

export type Relation = { readonly common?: { readonly planId: number } } & (
  | { readonly read: Read }
  | { readonly sql: { readonly text: string; readonly parameters: Readonly<Record<string, { literal: Literal }>> } }
  | { readonly rows: { readonly arrow: Uint8Array } }
  | { readonly alias: { readonly input: Relation; readonly name: string } }
  | { readonly withRelations: { readonly root: Relation; readonly references: readonly Relation[] } }
);

export const SAVE_MODES = { append: 1, overwrite: 2, error: 3, ignore: 4 } as const;
export const SPARK_EXPLAIN_MODES = { simple: 1, extended: 2, formatted: 5 } as const;
export const INTERRUPT_BY_OPERATION = 3;

export interface Write {
  readonly input: Relation;
  readonly format: string;
  readonly path: string;
  readonly mode: number;
  readonly partitionBy: readonly string[];
  readonly options: Options;
}

export type SparkPlan = { readonly root: Relation } | { readonly command: { readonly write: Write } };

export interface OperatorMetrics {
  readonly name: string;
  readonly id?: number;
  readonly parent?: number;
  readonly values: Readonly<Record<string, { readonly value?: number }>>;
}

export interface ExecuteResponse {
  readonly responseId: string;
  readonly batch?: { readonly arrow: Uint8Array };
  readonly metrics?: { readonly operators: readonly OperatorMetrics[] };
  readonly progress?: {
    readonly stages: readonly { readonly tasks?: number; readonly completedTasks?: number; readonly done?: boolean }[];
  };
  readonly complete?: object;
}

export interface Exception {
  /** Its Java class, and then those that it extends. */
  readonly classes: readonly string[];
  readonly message?: string;
  /** A position among the exceptions. */
  readonly cause?: number;
  readonly throwable?: { readonly condition?: string };
}

/** What every request begins with. */
export interface Caller {
  readonly sessionId: string;
  readonly user: { readonly id: string };
  readonly client: string;
  /** With it, the server refuses to take a new session of the same id for the one that we set up. */
  readonly serverSessionId?: string;
}

interface OfOperation {
  readonly operationId: string;
}

/** The request and the response of each call that has one response. */
export interface Calls {
  Config: [{ operation: { set: { pairs: { key: string; value: string }[] } } }, { serverSessionId: string }];
  AnalyzePlan: [{ explain: { plan: SparkPlan; mode: number } }, { explain: { text: string } }];
  Interrupt: [OfOperation & { by: number }, { interrupted: string[] }];
  ReleaseExecute: [OfOperation & { all: object }, object];
  ReleaseSession: [object, object];
  FetchErrorDetails: [{ errorId: string }, { root?: number; exceptions: Exception[] }];
}

/** The request of each call that streams an operation's responses. */
export interface Streams {
  ExecutePlan: OfOperation & { plan: SparkPlan; options: { reattach: { reattachable: boolean } }[] };
  ReattachExecute: OfOperation & { lastResponseId?: string };
}
