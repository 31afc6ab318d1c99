-- A small stand-in for an ERP.
CREATE TABLE products (code text PRIMARY KEY, name text NOT NULL, price numeric(9, 2) NOT NULL);
CREATE TABLE customers (id integer PRIMARY KEY, city text NOT NULL, modified_at timestamp NOT NULL);
CREATE TABLE vouchers (
  kind text,
  number integer,
  customer_id integer NOT NULL REFERENCES customers,
  total numeric(12, 2) NOT NULL,
  modified_at timestamp NOT NULL,
  PRIMARY KEY (kind, number)
);
CREATE INDEX ON customers (modified_at);
CREATE INDEX ON vouchers (modified_at);

INSERT INTO products VALUES ('DESK', 'Desk', 240), ('LAMP', 'Lamp', 35.50), ('SHELF', 'Shelf', 80);
INSERT INTO customers VALUES (1, 'Porto', '2025-01-10 09:00'), (2, 'Lund', '2025-02-03 14:00');
INSERT INTO vouchers VALUES
  ('draft', 1, 2, 80, '2025-02-20 16:00'),
  ('invoice', 1, 1, 240, '2025-03-01 10:00'),
  ('invoice', 2, 2, 35.50, '2025-03-01 11:00');
