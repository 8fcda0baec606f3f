import { atOnce } from '@coppice/core';
import { expect, test } from 'vitest';
import { XmlElement } from '../src/s3/xml.ts';

const parsed = (text) => atOnce(XmlElement.parse(Buffer.from(text), 'List'));

test.each([
  ['007 ', '007 '],
  ['', ''],
  ['&quot;a&amp;lt;&#34;', '"a&lt;"'],
  ['&#x1;&#13;&#x85;&#x1F600;', '\x01\r\x85😀'],
  ['<![CDATA[<a>]]>', '<a>'],
])('the key %j is read as it was meant, wherever a step ends in it', (written, key) => {
  for (let padding = 16_330; padding < 16_384; padding++)
    expect(parsed(`${' '.repeat(padding)}<List><Key>${written}</Key></List>`).text('Key')).toBe(key);
});

test('only a whole document with the right root is one', () => {
  const whole = '<?xml version="1.0"?>\n<List xmlns="s3"><Prefix/><Key>a</Key><Key>b</Key></List>';
  expect(parsed(whole).all('Key')).toHaveLength(2);
  expect(parsed('<List/>').all('Key')).toEqual([]);
  expect(parsed('<Error><List/></Error>')).toBeUndefined();
  for (let length = 0; length < whole.length - 1; length++) expect(parsed(whole.slice(0, length))).toBeUndefined();
});
