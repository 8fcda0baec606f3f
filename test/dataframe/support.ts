import { afterAll, beforeAll } from 'vitest';
import { connect } from '../../packages/coppice/src/index.ts';
import { temporaryDirectories } from '../support/temporary.ts';

const SALES = `SELECT CAST(id AS INT) id, CAST(id % 5 AS INT) shop, CAST(id * 7 % 11 AS INT) qty,
  if(id % 4 = 0, NULL, concat('n', id % 3)) note, array(CAST(id AS INT), 1) tags, 2021 + CAST(id % 4 AS INT) year FROM range(60)`;

/** Eight rows with NULLs and NaNs. */
export const ROWS = `SELECT CAST(id AS INT) id, CAST(id % 3 AS INT) shop, CAST(id * 7 % 11 AS INT) qty,
  if(id % 4 = 0, NULL, concat('n', id % 3)) note, if(id % 3 = 0, NULL, int(id)) k, if(id % 2 = 0, NULL, false) b,
  CASE id % 4 WHEN 0 THEN double('nan') WHEN 1 THEN NULL ELSE id / 4 END d FROM range(8)`;

/** A connection to `sales`, partitioned by year, and two small tables of files. It is filled in before the tests run. */
export function smallLake() {
  const newDirectory = temporaryDirectories();
  const paths = { sales: newDirectory(), years: newDirectory(), shops: newDirectory() };
  const lake = { db: undefined, paths, newDirectory };
  beforeAll(async () => {
    const db = await connect({ tables: paths, warehouse: newDirectory() });
    await db.write(SALES, paths.sales, { partitionBy: ['year'] });
    await db.write(
      [2022, 2023, 2030].map((year) => ({ year, era: year === 2023 ? 'new' : 'old' })),
      paths.years,
    );
    await db.write(
      [1, 2, 9].map((shop) => ({ shop, note: `shop ${shop}`, boss: shop - 1 })),
      paths.shops,
    );
    lake.db = db;
  });
  afterAll(() => lake.db.close());
  return lake;
}
