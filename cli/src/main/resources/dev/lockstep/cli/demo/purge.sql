DELETE FROM orders WHERE id IN (7, 14, 21);
