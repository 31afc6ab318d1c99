-- The table rewritten by hand: the old rows that no change replaces, then the changes in the inbox.
COPY (
  FROM 'tables/movements/*.parquet' ANTI JOIN 'inbox/movements/*.parquet' AS changes USING (id)
  UNION ALL
  FROM 'inbox/movements/*.parquet'
) TO 'tables/rewritten.parquet';
