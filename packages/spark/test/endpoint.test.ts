import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { parseEndpoint } from '../src/index.ts';

test.each([
  ['sc://spark', { address: 'spark:15002', name: 'sc://spark:15002', tls: false, headers: {} }],
  ['sc://spark:443/;use_ssl=TRUE;user_id=ana;user_agent=etl', { tls: true, user: 'ana', agent: 'etl' }],
  [
    'sc://spark/;token=a%3Bb==;X-Cluster=7',
    { tls: true, headers: { authorization: 'Bearer a;b==', 'x-cluster': '7' } },
  ],
  ['sc://127.0.0.1.example/;token=t', { tls: true }],
  ['sc://10.0.0.1/;token=t', { tls: true }],
  ['sc://localhost/;token=t', { tls: false }],
  ['sc://127.0.0.1/;token=t;use_ssl=false', { tls: false }],
  ['sc://[::1]:7/;token=t', { address: '[::1]:7', tls: false }],
])('%s', (text, expected) => {
  expect(parseEndpoint(text)).toMatchObject(expected);
});

test('a token from elsewhere needs TLS too, and yields to one in the string', () => {
  expect(parseEndpoint('sc://spark', 'a')).toMatchObject({ tls: true, headers: { authorization: 'Bearer a' } });
  expect(parseEndpoint('sc://spark/;token=b', 'a').headers).toEqual({ authorization: 'Bearer b' });
});

test.each([
  'spark:15002/;token=secret',
  'sc://me:secret@spark',
  'sc://spark/path;token=secret',
  'sc://spark:0/;token=secret',
  'sc://spark/;secret',
  'sc://spark/;token=secret%',
  'sc://spark/;token=secret%0A',
  'sc://spark/;token=secret;use_ssl=yes',
  'sc://spark/;token=secret;use_ssl=false',
  'sc://spark/;authorization=secret;use_ssl=false',
  'sc://spark/;token=secret;session_id=1',
])('%s is refused without being quoted', (text) => {
  let error;
  try {
    parseEndpoint(text);
  } catch (thrown) {
    error = thrown;
  }
  expect(error.code).toBe('INVALID_CONNECT_URL');
  expect(inspect(error)).not.toContain('secret');
});
