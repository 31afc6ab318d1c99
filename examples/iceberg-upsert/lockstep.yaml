# yaml-language-server: $schema=../../docs/pipeline.schema.json
source: inbox
destination: iceberg:warehouse
tables:
  products:
    key: product_id
    merge_exclude_columns: listed_on # written once, with the new row
    types: {price: "decimal(9,2)"}
