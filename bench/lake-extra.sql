-- The tables of the suite `extra`, in DuckDB's dialect. make-lake.mjs runs it.
CREATE MACRO pick(i, salt, n) AS (hash(i * 31 + salt) % n)::INTEGER;
CREATE MACRO rarely(i, salt, value) AS CASE WHEN pick(i, salt + 100, 100) < 2 THEN value END;

-- About 120 bytes, of which the first 45 are the same in all.
CREATE MACRO url(n) AS 'https://shop.example.com/catalogue/department/' || pick(n, 1, 40) || '/items/'
  || md5(n::VARCHAR) || '?utm_source=newsletter&ref=' || n;

-- visits: 4M rows with 500,000 different URLs, and pages: one row for each.
COPY (SELECT i AS id, url(pick(i, 2, 500000)::BIGINT) AS url, pick(i, 3, 600) AS seconds, i // 500000 AS part
      FROM range(4000000) t(i))
TO 'visits' (FORMAT parquet, PARTITION_BY (part));
COPY (SELECT url(i) AS url, 'section ' || pick(i, 4, 50) AS section FROM range(500000) t(i))
TO 'pages' (FORMAT parquet, PER_THREAD_OUTPUT);

-- wide: 500,000 rows of 100 columns, ten of each kind.
CREATE MACRO ten_columns(i, s) AS {
  'int': pick(i, s, 1000000),
  'small': pick(i, s + 1, 100),
  'bigint': i * 1000 + s,
  'double': pick(i, s + 2, 100000000) / 10000.0,
  'decimal': (pick(i, s + 3, 1000000) * 0.01)::DECIMAL(12,2),
  'flag': CASE WHEN pick(i, s + 4, 10) > 0 THEN pick(i, s + 5, 2) = 0 END,
  'day': DATE '2020-01-01' + pick(i, s + 6, 2000),
  'time': TIMESTAMP '2020-01-01' + to_seconds(pick(i, s + 7, 100000000)),
  'label': 'label ' || pick(i, s + 8, 30),
  'text': 'remark number ' || pick(i, s + 9, 100000000)};
COPY (SELECT unnest(ten_columns(i, 0)), unnest(ten_columns(i, 10)), unnest(ten_columns(i, 20)),
             unnest(ten_columns(i, 30)), unnest(ten_columns(i, 40)), unnest(ten_columns(i, 50)),
             unnest(ten_columns(i, 60)), unnest(ten_columns(i, 70)), unnest(ten_columns(i, 80)),
             unnest(ten_columns(i, 90)), i // 25000 AS part
      FROM range(500000) t(i))
TO 'wide' (FORMAT parquet, PARTITION_BY (part));

-- baskets: 4M rows with a struct, lists and a map.
COPY (SELECT i AS id,
             {'name': 'customer ' || pick(i, 1, 1000000), 'age': 18 + pick(i, 2, 70),
              'address': {'city': 'city ' || pick(i, 3, 200), 'zip': pick(i, 4, 100000)}} AS customer,
             ['tag ' || pick(i * 8 + k, 5, 100) FOR k IN range(pick(i, 6, 6))] AS tags,
             [{'product_id': pick(i * 8 + k, 7, 200000), 'quantity': 1 + pick(i * 8 + k, 8, 9)}
              FOR k IN range(1 + pick(i, 9, 5))] AS items,
             map(['channel', 'device', 'key ' || pick(i, 10, 20)],
                 ['channel ' || pick(i, 11, 5), 'device ' || pick(i, 12, 12), 'value ' || pick(i, 13, 1000)]) AS attributes,
             i // 500000 AS part
      FROM range(4000000) t(i))
TO 'baskets' (FORMAT parquet, PARTITION_BY (part));

-- readings: 24M rows, where each column but the sensor is 98% NULL.
COPY (SELECT pick(i, 1, 100) AS sensor,
             rarely(i, 2, pick(i, 3, 100000000) / 10000.0) AS pressure,
             rarely(i, 4, pick(i, 5, 1000000)) AS pulses,
             rarely(i, 6, (pick(i, 7, 1000000) * 0.01)::DECIMAL(12,2)) AS cost,
             rarely(i, 8, 'fault ' || pick(i, 9, 40)) AS fault,
             rarely(i, 10, 'seen by operator ' || pick(i, 11, 10000000)) AS remark,
             i // 2000000 AS part
      FROM range(24000000) t(i))
TO 'readings' (FORMAT parquet, PARTITION_BY (part));
