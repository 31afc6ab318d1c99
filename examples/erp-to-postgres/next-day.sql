DELETE FROM products WHERE code = 'SHELF';
UPDATE customers SET city = 'Malmö', modified_at = '2025-03-02 08:00' WHERE id = 2;
UPDATE vouchers SET total = 71, modified_at = '2025-03-02 09:00' WHERE kind = 'invoice' AND number = 2;
INSERT INTO vouchers VALUES ('invoice', 3, 1, 480, '2025-03-02 10:00');
DELETE FROM vouchers WHERE kind = 'draft';
