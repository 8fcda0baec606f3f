import { isIPv4 } from 'node:net';
import { CoppiceError } from '@coppice/core';

/** A Spark Connect server, and who we are to it. */
export interface Endpoint {
  /** `host:port`. */
  readonly address: string;
  /** What plans and errors call it. It holds no secret. */
  readonly name: string;
  readonly tls: boolean;
  readonly user: string;
  readonly agent: string;
  /** Sent with each request. The token is among them. */
  readonly headers: Readonly<Record<string, string>>;
  /** What must not show in an error. */
  readonly secrets: readonly string[];
}

const FORM = /^sc:\/\/(\[[\da-f:.]+\]|[\w.-]+)(?::(\d{1,5}))?\/?(?:;(.*))?$/is;
const DEFAULT_PORT = 15002;

/** Reads `sc://host:port/;name=value;...`. `fallbackToken` serves where that has no token. */
export function parseEndpoint(text: string, fallbackToken?: string): Endpoint {
  const [, host, port = DEFAULT_PORT, rest = ''] = FORM.exec(text) ?? [];
  if (host === undefined) throw invalid('it does not have the form of one');
  if (Number(port) < 1 || Number(port) > 65_535) throw invalid('its port is not from 1 to 65535');
  const parameters = Object.fromEntries(rest.split(';').filter(Boolean).map(parameterOf));
  const { token = fallbackToken, use_ssl: ssl, user_id: user, user_agent: agent, session_id, ...others } = parameters;
  if (session_id !== undefined) throw invalid('it has a session_id, and coppice opens sessions of its own');
  if (ssl !== undefined && !/^(?:true|false)$/i.test(ssl)) throw invalid('use_ssl is neither true nor false');
  const headers: Record<string, string> = { ...others, ...(token && { authorization: `Bearer ${token}` }) };
  const needsTls = headers.authorization !== undefined && !isLoopback(host);
  const tls = ssl === undefined ? needsTls : ssl.toLowerCase() === 'true';
  if (needsTls && !tls) throw invalid('use_ssl=false would send the token in clear text', 'Leave use_ssl out.');
  if (Object.values(headers).some((value) => !/^[ -~]*$/.test(value)))
    throw invalid('the token or a header has a character that is not printable ASCII');
  return {
    address: `${host}:${port}`,
    name: `sc://${host}:${port}`,
    tls,
    user: user ?? process.env.USER ?? process.env.USERNAME ?? 'coppice',
    agent: agent ?? 'coppice',
    headers,
    secrets: [token, others.authorization].flatMap((secret) => secret || []),
  };
}

function parameterOf(text: string): [string, string] {
  const [, name, value] = /^([\w.-]+)=(.*)$/s.exec(text) ?? [];
  if (name === undefined) throw invalid('a parameter is not written as name=value');
  if (/-bin$/i.test(name)) throw invalid('it names a binary header');
  try {
    return [name.toLowerCase(), decodeURIComponent(value)];
  } catch {
    throw invalid('a parameter has a % that begins no escape');
  }
}

function isLoopback(host: string): boolean {
  return isIPv4(host) ? host.startsWith('127.') : ['localhost', '[::1]'].includes(host.toLowerCase());
}

/** The text is not quoted, since any part of a malformed one may be the token. */
function invalid(reason: string, hint = "Write it as 'sc://host:15002' or 'sc://host:443/;token=...'."): CoppiceError {
  return new CoppiceError({
    code: 'INVALID_CONNECT_URL',
    message: `remote is not a valid connection string: ${reason}.`,
    hint,
  });
}
