-- The transactions that change capture follows. Each has 60 updates and 15 deletes, scattered over
-- the table, and 25 inserts. They start `pause` apart, and a new row holds the time of its insert.
CREATE PROCEDURE transact(transactions int, pause interval) LANGUAGE plpgsql AS $$
DECLARE
  started timestamptz := clock_timestamp();
  last_id bigint := (SELECT max(id) FROM movements);
  ids bigint[];
BEGIN
  FOR t IN 0 .. transactions - 1 LOOP
    PERFORM pg_sleep_until(started + t * pause);
    ids := ARRAY(SELECT (t * 75::bigint + i) * 7919 % 4400000 + 1 FROM generate_series(1, 75) AS i);
    UPDATE movements SET status = 'refunded', amount = amount + 1 WHERE id = ANY (ids[1:60]);
    DELETE FROM movements WHERE id = ANY (ids[61:75]);
    INSERT INTO movements
    SELECT last_id + t * 25 + i, i, 'P000001', 'WH-1', 'pending', 1, 1.5, 1.5, 'Recepción ' || md5(i::text), false,
           clock_timestamp(), timestamp '2026-06-01'
    FROM generate_series(1, 25) AS i;
    COMMIT;
  END LOOP;
END
$$;
