# yaml-language-server: $schema=../../docs/pipeline.schema.json
source: ${LAKE}/bronze/incremental
destination: delta:${LAKE}/silver
storage:
  azure:
    endpoint: ${BLOB_ENDPOINT}
    account_key: ${ACCOUNT_KEY}
defaults:
  version: modified_at # of two rows with one key, the newer wins, whichever arrives first
  archive: ${LAKE}/bronze/archive
tables:
  customers:
    key: customer_id
  orders:
    key: order_id
    delete_when: op = 'D'
    exclude_columns: op
