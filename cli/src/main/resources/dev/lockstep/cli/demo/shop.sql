BEGIN;
CREATE TABLE customers (id INTEGER PRIMARY KEY, account TEXT, city TEXT);
CREATE TABLE products (sku TEXT PRIMARY KEY, name TEXT, price NUMERIC(8, 2));
CREATE TABLE orders (
  id INTEGER PRIMARY KEY, customer_id INTEGER, status TEXT, total NUMERIC(10, 2), updated_at DATETIME
);

INSERT INTO customers VALUES
  (1, 'C-001', 'Lisbon'), (2, 'C-002', 'Málaga'), (3, 'C-003', 'Oslo'), (4, 'C-004', 'Kraków');

INSERT INTO products VALUES
  ('P001', 'Kettle', 34.90), ('P002', 'Teapot', 22.50), ('P003', 'Mug', 7.25), ('P004', 'Tray', 12);

WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 5000)
INSERT INTO orders
SELECT n, n % 4 + 1, CASE WHEN n % 7 = 0 THEN 'pending' ELSE 'paid' END,
  (n * 37 % 20000 + 500) / 100.0, datetime('2025-01-01', (n * 90) || ' minutes')
FROM numbers;
COMMIT;
