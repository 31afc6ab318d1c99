-- The table rewritten by hand from the whole new state in the inbox, with Iceberg's default codec.
COPY (FROM 'inbox/movements/*.parquet') TO 'tables/rewritten.parquet' (COMPRESSION zstd);
