# Relative paths start at this file's folder.
source: sqlite:shop.sqlite
destination: duckdb:warehouse.duckdb

tables:
  # Large and growing: read only what changed, and merge it by the primary key.
  orders:
    cursor: updated_at
    heal: true # a cursor sees no delete, so "check --heal" may delete orphans

  # Small: compare all of it, so that deletes arrive too.
  products:
    strategy: replace

  # Keep every version of a row, with valid_from and valid_to.
  customers:
    strategy: scd2
