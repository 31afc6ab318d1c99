package dev.lockstep.sql.mysql;

import dev.lockstep.connector.SourceTable;
import dev.lockstep.sql.JdbcSource;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Json;
import dev.lockstep.types.TableSchema;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.regex.Pattern;

/** A MySQL or MariaDB database as a source. Not thread-safe. */
final class MySqlSource extends JdbcSource {
  /** How much of InnoDB's log is on disk, by MariaDB's name and by that of MySQL from 8.0.30. */
  private static final String FLUSHED_LOG =
      "SHOW GLOBAL STATUS WHERE Variable_name IN"
          + " ('Innodb_lsn_flushed', 'Innodb_redo_log_flushed_to_disk_lsn')";

  /** True unless the server's zone is UTC all year. */
  private static final String HAS_OFFSET =
      """
      SELECT CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', @@global.time_zone) <> UTC_TIMESTAMP()
        OR CONVERT_TZ(UTC_TIMESTAMP() - INTERVAL 6 MONTH, '+00:00', @@global.time_zone) <> UTC_TIMESTAMP() - INTERVAL 6 MONTH
        OR CONVERT_TZ(UTC_TIMESTAMP() - INTERVAL 3 MONTH, '+00:00', @@global.time_zone) <> UTC_TIMESTAMP() - INTERVAL 3 MONTH""";

  private static final String VIEWS =
      "SELECT table_schema, table_name FROM information_schema.tables WHERE table_type = 'VIEW'";

  private final MySqlEngine engine;

  MySqlSource(MySqlEngine engine, String schema) {
    super(new MySqlCatalog(engine, schema), engine::close);
    this.engine = engine;
  }

  @Override
  public OffsetDateTime now() {
    String utc = engine.texts("SELECT CAST(UTC_TIMESTAMP(6) AS CHAR)").get(0);
    return IsoTime.parse(utc)
        .orElseThrow()
        .local()
        .atOffset(ZoneOffset.UTC)
        .withOffsetSameInstant(engine.session().zone());
  }

  /** A view gives the rows that its owner sees only in the zone that the owner's sessions have. */
  @Override
  protected SourceTable typed(String relation, TableSchema declared) {
    if (engine.count(HAS_OFFSET) == 1 && namesView(relation)) {
      engine.useServerZone();
    }
    return super.typed(relation, declared);
  }

  /** Goes by names, since EXPLAIN would need the right to see a view's definition. */
  private boolean namesView(String sql) {
    String own = engine.address().schema();
    return engine.query(VIEWS).stream()
        .anyMatch(
            view ->
                (view.text(0).equalsIgnoreCase(own) || hasName(sql, view.text(0)))
                    && hasName(sql, view.text(1)));
  }

  private static boolean hasName(String sql, String name) {
    return Pattern.compile("(?iU)(?<![\\w$])" + Pattern.quote(name) + "(?![\\w$])")
        .matcher(sql)
        .find();
  }

  /** A replica has an identity of its own, so only a restored server can be behind. */
  @Override
  public Optional<Json> position(String table) {
    return flushedLog().map(bytes -> new Json().put("log", bytes));
  }

  @Override
  public Optional<String> lagBehind(String table, Json position) {
    return flushedLog()
        .filter(bytes -> bytes < position.number("log"))
        .map(bytes -> "a server that was restored from a backup");
  }

  private Optional<Long> flushedLog() {
    return engine.query(FLUSHED_LOG).stream().findFirst().map(row -> row.number(1));
  }
}
