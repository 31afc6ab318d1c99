package dev.lockstep.sql.postgres;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Row;
import dev.lockstep.connector.Source;
import dev.lockstep.sql.JdbcSource;
import dev.lockstep.text.IsoTime;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import org.jspecify.annotations.Nullable;

/** A PostgreSQL schema as a source. */
final class PostgresSource extends JdbcSource {
  private PostgresSource(PostgresCatalog catalog, Runnable closing) {
    super(catalog, closing);
  }

  static Source open(PostgresAddress address, @Nullable Engine destinationEngine) {
    if (destinationEngine instanceof PostgresEngine shared
        && shared.address().sharesSessionWith(address)) {
      return open(shared, address, () -> {});
    }
    PostgresEngine own = PostgresEngine.forReading(address);
    return open(own, address, own::close);
  }

  private static Source open(PostgresEngine engine, PostgresAddress address, Runnable closing) {
    try {
      if (!address.schema().isEmpty()) {
        engine.searchFirst(address.schema());
      }
      return new PostgresSource(PostgresCatalog.of(engine, address), closing);
    } catch (LockstepException e) {
      closing.run();
      throw e;
    }
  }

  /**
   * In the zone that the database's other sessions have by default. The driver overrides the
   * session's own, but {@code initdb} gives {@code log_timezone} the same value as the server's.
   */
  @Override
  public OffsetDateTime now() {
    Row row =
        engine()
            .query(
                """
                SELECT now() AT TIME ZONE 'UTC', now() AT TIME ZONE coalesce(
                  (SELECT split_part(setting, '=', 2)
                   FROM pg_db_role_setting, unnest(setconfig) AS setting
                   WHERE setting ILIKE 'timezone=%' AND setrole = 0
                     AND setdatabase = (SELECT oid FROM pg_database WHERE datname = current_database())),
                  current_setting('log_timezone'))""")
            .get(0);
    LocalDateTime utc = IsoTime.parse(row.text(0)).orElseThrow().local();
    LocalDateTime local = IsoTime.parse(row.text(1)).orElseThrow().local();
    return local.atOffset(
        ZoneOffset.ofTotalSeconds((int) Duration.between(utc, local).toSeconds()));
  }
}
