package dev.lockstep.sql.mysql;

import dev.lockstep.sql.JdbcSource;
import dev.lockstep.text.Json;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Optional;

/** A MySQL or MariaDB database as a source. Not thread-safe. */
final class MySqlSource extends JdbcSource {
  /** How much of InnoDB's log is on disk, by MariaDB's name and by that of MySQL from 8.0.30. */
  private static final String FLUSHED_LOG =
      "SHOW GLOBAL STATUS WHERE Variable_name IN"
          + " ('Innodb_lsn_flushed', 'Innodb_redo_log_flushed_to_disk_lsn')";

  private final MySqlEngine engine;

  MySqlSource(MySqlEngine engine, String schema) {
    super(new MySqlCatalog(engine, schema), engine::close);
    this.engine = engine;
  }

  @Override
  public OffsetDateTime now() {
    Instant now = Instant.ofEpochMilli(engine.count("SELECT CEIL(UNIX_TIMESTAMP(NOW(6)) * 1000)"));
    return now.atOffset(engine.session().zone());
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
