package dev.lockstep.sql.sqlserver;

import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Source;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.sql.JdbcSource;
import dev.lockstep.text.Errors;
import java.time.OffsetDateTime;

/** A SQL Server schema as a source. Not thread-safe. */
final class SqlServerSource extends JdbcSource {
  private SqlServerSource(SqlServerCatalog catalog) {
    super(catalog, catalog.engine()::close);
  }

  static Source open(SqlServerAddress address, Connectors run) {
    SqlServerEngine engine = SqlServerEngine.open(address, run);
    return engine.handOver(() -> new SqlServerSource(SqlServerCatalog.of(engine, address)));
  }

  /** In the server's zone, which is that of GETDATE. */
  @Override
  public OffsetDateTime now() {
    return ((SqlServerEngine) engine()).now();
  }

  @Override
  public SourceTable query(String query) {
    if (TransactSql.readsUncommittedRows(query)) {
      throw Errors.refused(
          "The query has NOLOCK, READUNCOMMITTED or READPAST, which skip rows or read ones that are never committed. Remove the hint; with ALLOW_SNAPSHOT_ISOLATION on, reading blocks no writer.");
    }
    return super.query(query);
  }
}
