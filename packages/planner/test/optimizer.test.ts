import { atOnce } from '@coppice/core';
import { describe, expect, test } from 'vitest';
import { classifyPredicate, describeScans } from '../src/index.ts';
import { runBatches } from '../src/optimizer/driver.ts';
import { contextOf, planned, predicateOn, tableOf } from './planning-harness.ts';

const TABLE = tableOf('t', 'id BIGINT, qty SMALLINT, note STRING, year INT', ['year']);
const range = (length, item) => Array.from({ length }, (_, i) => item(i));

function classified(sql) {
  const { condition, table, columns, context } = predicateOn(TABLE, sql);
  return classifyPredicate(condition, table, columns, context);
}

describe('the driver', () => {
  test('fails a batch that never settles, and names the rule', () => {
    const batch = { name: 'Restless', runs: 'settle', rules: [{ name: 'Copy', apply: (plan) => ({ ...plan }) }] };
    expect(() => atOnce(runBatches({ kind: 'local', columns: [], rows: [] }, [batch], contextOf()))).toThrow(
      /Restless.*Copy/,
    );
  });

  test('records each change, from the analyzed plan to the optimized one', () => {
    const { analyzed, optimized, trace } = planned('SELECT id FROM t WHERE qty = 1 + 1', [TABLE]);
    expect([analyzed, ...trace.map(({ after }) => after)]).toEqual([...trace.map(({ before }) => before), optimized]);
  });

  test("excludes a rule named by Spark's class", () => {
    const excludedRules = ['org.apache.spark.sql.catalyst.optimizer.InferFiltersFromConstraints'];
    const [scan] = describeScans(planned('SELECT id FROM t WHERE id = 1', [TABLE], { excludedRules }));
    expect(scan.pushedFilters).toEqual(['EqualTo(id,1)']);
  });

  test('raises the error of a constant that every row would meet', () => {
    expect(() => planned('SELECT id + 1 div 0 FROM t', [TABLE])).toThrow(/DIVIDE_BY_ZERO/);
  });
});

describe('classifyPredicate', () => {
  test('gives what a query with that WHERE does', () => {
    const predicate = "year = 2024 AND note LIKE 'a_' AND id + 1 > 5";
    const [scan] = describeScans(planned(`SELECT * FROM t WHERE ${predicate}`, [TABLE]));
    expect(scan).toMatchObject(classified(predicate));
  });

  test('has no filter for a predicate that is always true, and `false` for one that never is', () => {
    expect(Object.values(classified('year = 1 OR 2 > 1')).flat()).toEqual([]);
    expect(classified('year = 1 AND year = 2')).toMatchObject({
      partitionFilters: ['false'],
      pushedFilters: [],
      residualFilters: [],
    });
  });
});

describe('large queries', () => {
  test('a long IN list keeps the values that its column can hold', () => {
    const [filter] = classified(`qty IN (${range(40_000, (i) => i)})`).pushedFilters;
    expect(filter.split(',')).toHaveLength(1 + 32_768);
  });

  test('a long list of computed values gives the range that holds them', () => {
    expect(classified(`id + 1 IN (${range(1000, (i) => 2 + i)})`).derivedFilters).toEqual([
      '(id >= 1)',
      '(id <= 1000)',
    ]);
  });

  test('thousands of ORs give up their common factor', () => {
    const { partitionFilters } = classified(range(2000, (i) => `(year = 1 AND id = ${i})`).join(' OR '));
    expect(partitionFilters).toEqual(['isnotnull(year)', '(year = 1)']);
  });

  test('a filter stops above projections that would double it again and again', () => {
    const nested = range(30, (i) => i).reduce((inner) => `(SELECT id - id AS id FROM ${inner})`, 't');
    expect(describeScans(planned(`SELECT * FROM ${nested} WHERE id > 0`, [TABLE]))[0].residualFilters).toEqual([]);
  });
});
