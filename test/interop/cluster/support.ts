import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { connect } from '../../../dist/index.js';
import { inCorpus } from '../../support/corpus.ts';
import { temporaryDirectories } from '../../support/temporary.ts';
import { askSpark, startSpark } from './spark-server.mjs';

export const TABLES = {
  orders: inCorpus('lakes/orders'),
  sales: inCorpus('lakes/star/sales'),
  regions: inCorpus('lakes/star/dim_regions'),
};

/** It would run for days. */
export const ENDLESS = 'SELECT sum(length(md5(string(id)))) AS m FROM range(10000000000000)';

export const newDirectory = temporaryDirectories();

/** Filled in before the first test. */
export const spark = {};

beforeAll(async () => {
  const running = process.env.COPPICE_SPARK_SERVER;
  Object.assign(
    spark,
    running ? JSON.parse(readFileSync(join(running, 'server.json'), 'utf8')) : await startSpark(newDirectory()),
  );
});
afterAll(() => spark.stop?.());

export const urlOf = (port = spark.port) => `sc://127.0.0.1:${port}/;token=${spark.token}`;

/** A connection for one test. */
export async function local(options = {}) {
  const db = await connect({ tables: TABLES, warehouse: newDirectory(), ...options });
  onTestFinished(() => db.close());
  return db;
}

export const remote = (options = {}) => local({ remote: urlOf(), ...options });

export const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 200 });

export const runningJobs = async () => (await askSpark(spark, 'jobs?status=running')).length;
export const lastJob = async () => (await askSpark(spark, 'jobs'))[0];
export const busyTasks = async () =>
  (await askSpark(spark, 'executors')).reduce((sum, each) => sum + each.activeTasks, 0);

/** A user whose sessions can be told from those that other tests are still releasing. */
export function newUser() {
  const id = randomUUID();
  const row = new RegExp(`<td>${id}</td><td>.*?</td><td>[^<]*</td><td>([^<]*)</td>`, 'g');
  const sessions = async () => {
    const page = await (await fetch(`http://127.0.0.1:${spark.uiPort}/connect/`)).text();
    const [table] = page.replaceAll(/\s/g, '').split('</tbody>');
    return [...table.matchAll(row)].map(([, finished]) => (finished ? 'released' : 'open'));
  };
  return { url: `${urlOf()};user_id=${id}`, sessions };
}

/** What a caller can tell of a statement, whether it succeeds or fails. */
export const outcomeOf = (result) =>
  result.then(
    (answer) => ({ columns: answer.columns, rows: answer.rows(), exact: answer.toJSON().rows }),
    (error) => ({ code: error.code }),
  );
