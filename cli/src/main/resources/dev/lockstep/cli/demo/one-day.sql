BEGIN;
UPDATE orders SET status = 'paid', updated_at = '2025-11-10 09:15:00' WHERE id = 42;
INSERT INTO orders VALUES
  (5001, 1, 'pending', 57.40, '2025-11-10 11:00:00'), (5002, 3, 'pending', 7.25, NULL);
UPDATE products SET price = 24.00 WHERE sku = 'P002';
DELETE FROM products WHERE sku = 'P004';
UPDATE customers SET city = 'Seville' WHERE id = 2;
COMMIT;
