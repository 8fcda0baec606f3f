import { expect, test } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { threadHeap } from '../../packages/core/src/index.ts';
import { failureOf, queryOnce } from '../support/engine.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const newDirectory = temporaryDirectories();
const list = (length: number, item, separator = ' ') => Array.from({ length }, (_, i) => item(i)).join(separator);
const firstValue = async (answer) => Object.values((await answer).rows()[0])[0];

const ROWS = 32_768;
const TERMS = 600;

test.each([
  ['ORs', `count_if(${list(TERMS, (i) => `(x = ${i} AND x % 2 = 0)`, ' OR ')}) FROM t`, TERMS / 2],
  ['ANDs in a scan', `count(*) FROM t WHERE ${list(TERMS, (i) => `x <> ${i}`, ' AND ')}`, ROWS - TERMS],
  ['ANDs above one', `count(*) FROM range(${ROWS}) WHERE ${list(TERMS, (i) => `id <> ${i}`, ' AND ')}`, ROWS - TERMS],
  ['branches', `sum(CASE x ${list(TERMS, (i) => `WHEN ${i} THEN 2`)} ELSE 1 END) FROM t`, ROWS + TERMS],
])('hundreds of %s do not each hold memory for the batch', async (_, rest, expected) => {
  const t = newDirectory();
  await using db = await connect({ tables: { t }, threads: 1 });
  await db.write(`SELECT int(id) AS x FROM range(${ROWS})`, t);
  const heap = threadHeap();
  const { allocate } = heap;
  let mostBlocks = 0;
  heap.allocate = (bytes) => {
    mostBlocks = Math.max(mostBlocks, heap.blocksInUse);
    return allocate.call(heap, bytes);
  };
  const before = heap.blocksInUse;
  const answer = firstValue(db.query(`SELECT ${rest}`)).finally(() => delete heap.allocate);
  expect(await answer).toBe(BigInt(expected));
  // Scratch memory comes in blocks of 4 MiB.
  expect(mostBlocks - before).toBeLessThan(24);
});

test('a long CASE takes the first true branch, and evaluates none after it', async () => {
  const branches = list(300, (i) => `WHEN IF(id = 5, NULL, 1 / (id - ${i} + 1) >= 1) THEN ${i}`);
  const sql = `SELECT sum(CASE ${branches} ELSE -1000 END) FROM range(310)`;
  expect(await firstValue(queryOnce(sql))).toBe(BigInt((299 * 300) / 2 - 5 - 11 * 1000));
});

test.each([
  ['BETWEEN', (x) => `(${x} BETWEEN true AND true)`],
  ['nullif', (x) => `nullif(${x}, false)`],
  ['CASE', (x) => `CASE ${x} WHEN true THEN true WHEN false THEN false END`],
  ['IN', (x) => `(${x} IN (id >= 0, id < 9))`],
])('a nested %s does not double at each level', async (_, around) => {
  const nested = Array.from({ length: 30 }).reduce(around, 'id > 0');
  expect(await firstValue(queryOnce(`SELECT count_if(${nested}) FROM range(3)`))).toBe(2n);
});

test('a call with more arguments than fit on the stack is refused', async () => {
  const sql = `SELECT array(${list(201, () => '*', ', ')}) FROM VALUES (${list(500, String, ', ')})`;
  expect((await failureOf(queryOnce(sql))).message).toContain('100500 arguments, and the limit is 100000');
});
