import { CoppiceError } from '@coppice/core';
import type { Exception } from '../protocol/messages.ts';
import type { Endpoint } from './endpoint.ts';

/** A call that did not succeed. */
export class Failure extends Error {
  /** `lost` says nothing of whether the request arrived. `denied` is about who we are, and `failed` is an answer. */
  readonly kind: 'lost' | 'denied' | 'failed';
  /** Spark's name for it. */
  readonly condition: string | undefined;
  /** What to ask for its causes by. */
  readonly id: string | undefined;

  constructor(
    kind: Failure['kind'],
    message: string,
    { errorClass, errorId }: Record<string, string | undefined> = {},
  ) {
    super(message);
    this.kind = kind;
    this.condition = errorClass ?? /^\[([A-Z_.]+)\] /.exec(message)?.[1];
    this.id = errorId;
  }

  /** The session timed out, or the server was restarted. */
  get endedSession(): boolean {
    return this.condition?.startsWith('INVALID_HANDLE.SESSION_') === true;
  }
}

/** Conditions that only say that something inside failed. */
const WRAPPER = /^(?:TASK_WRITE_FAILED|_LEGACY_ERROR|INTERNAL_ERROR$)/;

/** Errors that Spark leaves unnamed, known by the classes and message of their first cause, and our codes for them. */
const UNNAMED: readonly (readonly [RegExp, string])[] = [
  [/ArithmeticException.* overflow$/, 'ARITHMETIC_OVERFLOW'],
  [/PatternSyntaxException/, 'INVALID_PARAMETER_VALUE.PATTERN'],
  [/IllegalFormatException/, 'INVALID_FORMAT.PRINTF'],
  [/value array of MapData must have the same length/, 'MAP_KEY_VALUE_DIFF_SIZES'],
  [/ is not a Parquet file/, 'FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER'],
];

function codeOf(condition: string | undefined, cause: Exception | undefined): string {
  const named = condition?.startsWith('_') ? undefined : condition;
  if (named !== undefined && !named.endsWith('.NO_HINT')) return named;
  const description = `${cause?.classes.join(' ')} ${cause?.message}`;
  return UNNAMED.find(([sign]) => sign.test(description))?.[1] ?? named ?? 'REMOTE_ERROR';
}

/** `chain` is the server's exception and its causes, outermost first, if it told them. */
export function errorOf(failure: Failure, endpoint: Endpoint, chain: readonly Exception[] = []): CoppiceError {
  const error = (code: string, message: string, hint: string): CoppiceError => {
    const shown = endpoint.secrets.reduce((text, secret) => text.replaceAll(secret, '***'), message);
    return new CoppiceError({ code, message: shown, hint });
  };
  const { name, tls } = endpoint;
  if (failure.kind === 'lost') {
    const reason = failure.message.replace(/\s*Resolution note:\s*$/, '');
    const hint = `Check that a Spark Connect server listens there${tls ? ', with a certificate that Node trusts' : ', and add ;use_ssl=true if it expects TLS'}.`;
    return error('REMOTE_UNAVAILABLE', `The Spark cluster ${name} cannot be reached: ${reason}`, hint);
  }
  if (failure.kind === 'denied') {
    const hint = 'Give a valid token, as in sc://host:443/;token=...';
    return error('REMOTE_ACCESS_DENIED', `The Spark cluster ${name} refused access: ${failure.message}`, hint);
  }
  if (failure.endedSession || /^INVALID_(?:HANDLE\.OPERATION_|CURSOR)/.test(failure.condition ?? '')) {
    const message = `The Spark cluster ${name} no longer knows this statement: ${withoutTrimmings(failure.message)}`;
    return error('REMOTE_OPERATION_LOST', message, 'Run it again. The connection is still usable.');
  }
  const telling = chain.find(({ throwable }) => throwable?.condition && !WRAPPER.test(throwable.condition));
  const condition = telling?.throwable?.condition ?? failure.condition;
  // An error such as FAILED_READ_FILE says what failed, and only its last cause says why.
  const [what = withoutTrimmings(failure.message), why] = [telling ?? chain.at(-1), chain.at(-1)].map(
    (exception) => exception && withoutTrimmings(exception.message || exception.classes[0]).trim(),
  );
  const message = why === undefined || what.includes(why) ? what : `${what} Its cause: ${why}`;
  const code = codeOf(condition, chain.at(-1));
  const advice =
    code === 'PATH_NOT_FOUND' ? ' It opens files by itself, so each of its nodes needs them under that path.' : '';
  return error(code, message, `The Spark cluster ${name} reported this.${advice}`);
}

/** Spark adds the condition, a stack and a place in the SQL that it was sent, which is not the user's. */
function withoutTrimmings(message: string): string {
  return message.replace(/^\s*\[[A-Z_.\d]+\] /, '').replace(/(?: SQLSTATE: \w{5}|\n== SQL|\n\tat ).*$/s, '');
}
