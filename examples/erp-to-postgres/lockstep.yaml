# yaml-language-server: $schema=../../docs/pipeline.schema.json
source: ${ERP_URL}
destination: ${WAREHOUSE_URL}?schema=raw
defaults:
  cursor: modified_at
  lookback: 2h # longer than the ERP's longest transaction
tables:
  products:
    strategy: replace # small, and has no cursor: every row is compared, so deletes arrive too
  customers:
    strategy: scd2 # keeps each address with the time it was valid
  vouchers:
    key: [kind, number]
    heal: true # drafts get deleted, which no cursor sees
    max_deletes: 100 # more than this is a fault to look into
webhook: ${ALERT_URL:-}
