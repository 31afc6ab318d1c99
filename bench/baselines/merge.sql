-- DuckDB's own upsert of the changes in the inbox.
MERGE INTO movements
USING 'inbox/movements/*.parquet' AS changes ON movements.id = changes.id
WHEN MATCHED THEN UPDATE SET
  account_id = changes.account_id, product_code = changes.product_code,
  warehouse = changes.warehouse, status = changes.status, quantity = changes.quantity,
  unit_cost = changes.unit_cost, amount = changes.amount, note = changes.note,
  is_posted = changes.is_posted, created_at = changes.created_at, updated_at = changes.updated_at
WHEN NOT MATCHED THEN INSERT;
