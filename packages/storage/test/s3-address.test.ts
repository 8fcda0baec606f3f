import { expect, test } from 'vitest';
import { parentPath, resolveLocation } from '../src/index.ts';
import { objectName, serviceOf, urlOf } from '../src/s3/address.ts';

// Nothing here sends a request.

const addressOf = (path, options = {}, env = {}) => {
  const service = serviceOf(options, env);
  return urlOf(service, service.region ?? 'us-east-1', objectName(resolveLocation(path))).href;
};

test.each([
  ['s3://lake/t/a', {}, {}, 'https://lake.s3.us-east-1.amazonaws.com/t/a'],
  ['S3A://lake/t/', {}, { AWS_REGION: 'eu-west-1' }, 'https://lake.s3.eu-west-1.amazonaws.com/t'],
  ['s3://lake/t', { region: 'cn-north-1' }, { AWS_REGION: 'x' }, 'https://lake.s3.cn-north-1.amazonaws.com.cn/t'],
  ['s3://lake//t//a', { endpoint: 'http://a' }, {}, 'http://a/lake/t/a'],
  ['s3://my.lake/t', {}, {}, 'https://s3.us-east-1.amazonaws.com/my.lake/t'],
  ['s3://lake', {}, { AWS_ENDPOINT_URL: 'http://localhost:9000/' }, 'http://localhost:9000/lake'],
  ['s3://lake/t', {}, { AWS_ENDPOINT_URL: 'http://a', AWS_ENDPOINT_URL_S3: 'http://b/s3' }, 'http://b/s3/lake/t'],
  ['s3://lake/t', { endpoint: 'https://store.test', pathStyle: false }, {}, 'https://lake.store.test/t'],
  ['s3://lake/k=a+b %3A?#\\(ü)', { endpoint: 'http://a' }, {}, 'http://a/lake/k%3Da%2Bb%20%253A%3F%23%5C%28%C3%BC%29'],
])('%s with %j and %j', (path, options, env, expected) => {
  expect(addressOf(path, options, env)).toBe(expected);
});

test.each([
  ['s3://lake/a/../b', {}, 'INVALID_PATH'],
  ['s3://', {}, 'INVALID_PATH'],
  ['s3://la ke/t', {}, 'INVALID_PATH'],
  [`s3://lake/${'ü'.repeat(513)}`, {}, 'INVALID_PATH'],
  ['s3://key:hid/den@lake/t', {}, 'INVALID_PATH'],
  ['s3://lake/t', { endpoint: 'localhost:9000' }, 'INVALID_ARGUMENT'],
  ['s3://lake/t', { endpoint: '' }, 'INVALID_ARGUMENT'],
  ['s3://lake/t', { endpoint: 'http://me:hidden@a' }, 'INVALID_ARGUMENT'],
  ['s3://lake/t', { region: 'other.test/' }, 'INVALID_ARGUMENT'],
])('%# is refused, with no secret shown', (path, options, code) => {
  expect(() => addressOf(path, options)).toThrow(code);
  expect(() => addressOf(path, options)).not.toThrow(/hid|den/);
});

test('a bucket is its own parent', () => {
  expect(['s3://lake/t/a', 's3://lake/t', 's3://lake'].map(parentPath)).toEqual([
    's3://lake/t',
    's3://lake',
    's3://lake',
  ]);
});
