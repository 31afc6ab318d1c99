# yaml-language-server: $schema=../../docs/pipeline.schema.json
destination: duckdb:warehouse.duckdb
tables:
  orders:
    source: inbox
    key: order_id
    version: updated_at
    types: {total: "decimal(12,2)"}
  daily_sales: # has no source, so its query runs in the warehouse
    after: orders
    key: day
    cursor: updated_at
    query: |
      SELECT ordered_on AS day,
             count(*) FILTER (status = 'paid') AS orders,
             sum(CASE WHEN status = 'paid' THEN total ELSE 0 END) AS revenue,
             max(updated_at) AS updated_at
      FROM orders
      WHERE ordered_on IN (SELECT ordered_on FROM orders WHERE :cursor IS NULL OR updated_at >= :cursor)
      GROUP BY ordered_on
