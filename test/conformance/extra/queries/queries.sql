-- case except-all-nulls
SELECT dept_id, boss_id FROM emp EXCEPT ALL SELECT dept_id, 1 FROM dept;

-- case intersect-all-wide
SELECT salary FROM emp INTERSECT ALL SELECT double(salary) FROM emp WHERE emp_id > 2;

-- case union-chain
SELECT a FROM nums UNION ALL SELECT b FROM nums UNION SELECT id FROM nums UNION ALL SELECT 7 ORDER BY 1 DESC LIMIT 6;

-- case union-limits
(SELECT name FROM emp ORDER BY name LIMIT 2) UNION ALL (SELECT city FROM dept ORDER BY 1 DESC LIMIT 1 OFFSET 1);

-- case union-string-int
SELECT 1 v UNION ALL SELECT '2';

-- case union-date-string
SELECT d FROM moments WHERE id = 1 UNION SELECT '2024-01-31' UNION SELECT TIMESTAMP '2024-01-31 00:00:00';

-- case union-structs
SELECT named_struct('a', 1, 'b', array(1)) s UNION SELECT named_struct('a', 2.5, 'b', array(2L));

-- case union-decimals
SELECT fx FROM orders WHERE order_id = 1 UNION ALL SELECT CAST(1 AS DECIMAL(38,0));

-- case minus-arrays
SELECT skills FROM emp MINUS SELECT array('sql');

-- case count-bug
SELECT dept_name FROM dept d WHERE (SELECT count(*) FROM emp e WHERE e.dept_id = d.dept_id) = 0;

-- case subquery-names
SELECT (SELECT max(a) FROM nums), EXISTS (SELECT 1 FROM nums), id IN (SELECT a FROM nums), (SELECT max(a) FROM nums m WHERE m.id = n.id) FROM nums n;

-- case tuple-not-in
SELECT name FROM emp WHERE (dept_id, boss_id) NOT IN (SELECT dept_id, 1 FROM dept WHERE dept_id > 10);

-- case exists-or
SELECT name FROM emp e WHERE EXISTS (SELECT 1 FROM emp r WHERE r.boss_id = e.emp_id) OR dept_id NOT IN (SELECT dept_id FROM dept WHERE city = 'Cluj');

-- case latest
SELECT dept_name, (SELECT name FROM emp e WHERE e.dept_id = d.dept_id ORDER BY hired DESC LIMIT 1) n FROM dept d;

-- case lateral-top
SELECT dept_name, name FROM dept d, LATERAL (SELECT name FROM emp e WHERE e.dept_id = d.dept_id ORDER BY salary DESC, name LIMIT 2);

-- case correlated-or
SELECT name FROM emp e WHERE (SELECT count(*) FROM dept d WHERE (d.dept_id = e.dept_id AND city = 'Cluj') OR (d.dept_id = e.dept_id AND budget < 12000)) > 0;

-- case correlated-explode
SELECT name, (SELECT count(*) FROM explode(skills) WHERE col LIKE '%l') n FROM emp;

-- case correlated-union
SELECT dept_id, (SELECT sum(v) FROM (SELECT salary v FROM emp e WHERE e.dept_id = d.dept_id UNION ALL SELECT budget FROM dept x WHERE x.dept_id = d.dept_id)) s FROM dept d;

-- case having-subquery
SELECT dept_id, sum(salary) s FROM emp GROUP BY 1 HAVING sum(salary) > (SELECT sum(salary) * 0.2 FROM emp);

-- case nested-with
WITH a AS (WITH b AS (SELECT id FROM nums) SELECT id + 1 id FROM b), b AS (SELECT id * 2 id FROM a) SELECT * FROM (WITH a AS (SELECT * FROM b) SELECT max(id) m FROM a);

-- case or-join
SELECT name, city FROM emp e, dept d WHERE (e.dept_id = d.dept_id AND city = 'Cluj') OR (e.dept_id = d.dept_id AND salary > 7000);

-- case full-using
SELECT * FROM (SELECT dept_id, count(*) n FROM emp GROUP BY 1) FULL JOIN dept USING (dept_id);

-- case except-nested
SELECT * EXCEPT (shipping.geo, order_id) FROM (SELECT order_id, shipping FROM orders WHERE order_id < 3);

-- case star-in-call
SELECT struct(*) s, count(*) OVER () n, array(n.* EXCEPT (x, p)) l, hash(*) h FROM nums n;

-- case count-tuples
SELECT count(DISTINCT dept_id, boss_id), count(dept_id, boss_id), count(DISTINCT *) FROM emp;

-- case sample-rows
SELECT count(*) n FROM emp TABLESAMPLE (5 ROWS);

-- case sample-whole
SELECT count(*) n FROM emp TABLESAMPLE (100 PERCENT);

-- case order-by-aggregate
SELECT dept_id FROM emp GROUP BY dept_id ORDER BY max(salary) - min(salary) DESC NULLS LAST, 1;

-- case group-all
SELECT year(hired) DIV 5 y, count(*) + 1 n FROM emp GROUP BY ALL ORDER BY ALL;

-- case tuple-in-list
SELECT name FROM emp WHERE (dept_id, boss_id) IN ((10, 1), (30, 7));

-- case struct-comparison
SELECT id, (a, b) < (7, 2) l, array(a, b) >= array(7) g, struct(a) <=> struct(b) e FROM nums;

-- case pipe-pivot
FROM emp |> SELECT dept_id, salary |> PIVOT (sum(salary) FOR dept_id IN (10, 20));

-- case in-as-value
SELECT id, a IN (SELECT b FROM nums) i, a NOT IN (SELECT b FROM nums) n, (a IN (SELECT b FROM nums)) IS NULL z, NOT (a IN (SELECT b FROM nums) OR id > 6) o, a NOT IN (SELECT id FROM nums) k FROM nums;

-- case in-as-key
SELECT dept_id IN (SELECT dept_id FROM dept) known, count(*) n FROM emp GROUP BY 1;

-- case in-tested
SELECT id FROM nums WHERE (a IN (SELECT b FROM nums)) = false;

-- case sample-seeded
SELECT name FROM emp TABLESAMPLE (40 PERCENT) REPEATABLE (7) e WHERE e.emp_id > 2;

-- case sample-subquery
SELECT count(*) n, sum(id) s FROM (SELECT id FROM range(1000)) TABLESAMPLE (12.5 PERCENT) REPEATABLE (3);

-- case correlated-window
SELECT dept_name FROM dept d WHERE EXISTS (SELECT 1 FROM (SELECT salary, lag(salary) OVER (ORDER BY emp_id) p FROM emp e WHERE e.dept_id = d.dept_id) WHERE salary = p);

-- case correlated-rollup
SELECT dept_name, (SELECT count(*) FROM (SELECT boss_id FROM emp e WHERE e.dept_id = d.dept_id GROUP BY boss_id) t) n FROM dept d;

-- case subquery-in-window
SELECT name, sum((SELECT max(budget) FROM dept)) OVER (PARTITION BY dept_id) s FROM emp;

-- case union-order-expression
SELECT name n, salary s FROM emp UNION ALL SELECT city, budget FROM dept ORDER BY length(n), s DESC, n LIMIT 5;

-- case cte-of-values
WITH m(k, v) AS (VALUES (10, 'x'), (20, NULL)) SELECT m.*, name FROM emp NATURAL JOIN (SELECT k dept_id FROM m) JOIN m ON k = dept_id;

-- case values-expressions
SELECT * FROM VALUES (1 + 1, array(1), NULL, current_date > DATE '2020-01-01'), (2.5, array(), 'a', NULL) AS t;

-- case view-after-join
SELECT city, s FROM emp JOIN dept USING (dept_id) LATERAL VIEW explode(skills) v AS s WHERE s IS NOT NULL;

-- case pivot-then-order
SELECT * FROM (SELECT city, name, salary FROM emp JOIN dept USING (dept_id)) p PIVOT (sum(salary) / 1000 AS k, max(name) AS n FOR city IN ('Cluj' c, 'Kazan' k)) ORDER BY 1;

-- case aggregate-of-constants
SELECT sum(1), count(NULL), max('a'), avg(2.0), sum(NULL), count(DISTINCT 1), collect_list(1) FROM dept;

-- case distinct-order-expression
SELECT DISTINCT dept_id + 1 FROM emp ORDER BY dept_id + 1 DESC;

-- case except-chain-casts-by-pairs
SELECT s FROM VALUES ('01') t(s) EXCEPT SELECT s FROM VALUES ('1') t(s) EXCEPT SELECT i FROM VALUES (5) t(i);

-- case intersect-chain-casts-by-pairs
SELECT s FROM VALUES ('01') t(s) INTERSECT SELECT s FROM VALUES ('1') t(s) INTERSECT SELECT i FROM VALUES (1) t(i);

-- case except-all-chain-casts-by-pairs
SELECT 9007199254740993L AS n EXCEPT ALL SELECT 9007199254740992L EXCEPT ALL SELECT 1D;

-- case pivot-first-of-text
SELECT * FROM (SELECT * FROM VALUES (1, 'a', NULL), (1, 'a', 'x'), (1, 'b', 'y'), (1, 'b', NULL) t(k, p, v))
PIVOT (first(v) AS f, last(v) AS l FOR p IN ('a', 'b'));

-- case pivot-first-of-numbers
SELECT * FROM (SELECT * FROM VALUES (1, 'a', NULL), (1, 'a', 3), (1, 'b', 4), (1, 'b', NULL) t(k, p, v))
PIVOT (first(v) AS f, last(v) AS l FOR p IN ('a', 'b'));

-- case union-chain-casts-by-pairs
SELECT '2020-01-02 10:00:00' AS t UNION SELECT DATE '2020-01-02' UNION SELECT TIMESTAMP '2020-01-03 00:00:00';

-- case union-all-chain-casts-by-pairs
SELECT CAST(0.5 AS DECIMAL(38, 10)) AS n UNION ALL SELECT CAST(1 AS DECIMAL(38, 0)) UNION ALL SELECT 2D UNION ALL SELECT 0.25;
