-- As many rows as in movements-change.sql, but those updated are the newest 0.75% of the table.
-- The changed rows are those with updated_at >= '2026-06-01'.
UPDATE movements
SET status = 'refunded', amount = amount + 1,
    updated_at = timestamp '2026-06-01' + (id % 86400) * interval '1 second'
WHERE id > 4400000 * 0.9925;

INSERT INTO movements
SELECT id + 4400000, account_id, product_code, warehouse, 'pending', quantity, unit_cost, amount, note, false,
       timestamp '2026-06-01', timestamp '2026-06-01' + (id % 86400) * interval '1 second'
FROM movements
WHERE id <= 4400000 / 400;
