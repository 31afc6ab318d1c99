-- Watches a destination until the row with id :last_id has arrived. Prints the median and the 99th
-- percentile of the seconds from a row's insert in the source until it could be read here.
CREATE TEMPORARY TABLE arrivals (id bigint PRIMARY KEY, seconds float8);
CREATE PROCEDURE pg_temp.watch(seen bigint, last_id bigint) LANGUAGE plpgsql AS $$
BEGIN
  WHILE seen < last_id LOOP
    PERFORM pg_sleep(0.02);
    INSERT INTO arrivals
    SELECT id, extract(epoch FROM clock_timestamp() - created_at) FROM movements WHERE id > seen ORDER BY id;
    seen := coalesce((SELECT max(id) FROM arrivals), seen);
    COMMIT;
  END LOOP;
END
$$;
SET plan_cache_mode = force_custom_plan;
SET statement_timeout = '10min';
CALL pg_temp.watch(:first_id, :last_id);
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY seconds), percentile_disc(0.99) WITHIN GROUP (ORDER BY seconds)
FROM arrivals;
