-- Queries for what the suites of queries.sql miss. They read the tables of lake-extra.sql, and `orders`.
-- A third word in a header asks for the result as `arrow` or as `objects`.

-- name: group-long-strings extra
SELECT url, count(*) AS visits, sum(seconds) FROM visits GROUP BY url ORDER BY visits DESC, url LIMIT 10;

-- name: join-long-strings extra
SELECT p.section, count(*), sum(v.seconds) FROM visits v JOIN pages p ON v.url = p.url
GROUP BY p.section ORDER BY p.section;

-- name: wide-to-arrow extra arrow
SELECT * FROM wide;

-- name: wide-to-objects extra objects
SELECT * FROM wide WHERE part = 7;

-- name: struct-fields extra
SELECT customer.address.city AS city, avg(customer.age), max(customer.address.zip) FROM baskets
GROUP BY city ORDER BY city;

-- name: list-search extra
SELECT count(*), sum(size(tags)) FROM baskets WHERE array_contains(tags, 'tag 7');

-- name: explode-structs extra
SELECT item.quantity AS quantity, count(*), sum(item.product_id) FROM (SELECT explode(items) AS item FROM baskets) lines
GROUP BY quantity ORDER BY quantity;

-- name: map-lookup extra
SELECT attributes['device'] AS device, count(*) FROM baskets GROUP BY device ORDER BY device;

-- name: nested-to-arrow extra arrow
SELECT * FROM baskets WHERE part < 2;

-- name: mostly-null-totals extra
SELECT sensor, sum(pressure), max(pulses), sum(cost), count(remark) FROM readings GROUP BY sensor ORDER BY sensor;

-- name: mostly-null-filter extra
SELECT fault, count(*), max(remark), avg(pressure) FROM readings WHERE fault IS NOT NULL GROUP BY fault ORDER BY fault;

-- name: full-sort extra arrow
SELECT order_id, order_ts, customer_id, product_id, store_id, country, status, quantity, price, discount, total, note, year, month
FROM orders WHERE year = 2024 ORDER BY total, order_id;
