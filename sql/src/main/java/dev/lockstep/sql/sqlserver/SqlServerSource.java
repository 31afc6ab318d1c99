package dev.lockstep.sql.sqlserver;

import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Source;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.connector.TypeHints;
import dev.lockstep.connector.capture.CaptureSettings;
import dev.lockstep.connector.capture.ChangeLog;
import dev.lockstep.connector.ledger.LoadedFiles;
import dev.lockstep.pipeline.CaptureMethod;
import dev.lockstep.sql.JdbcSource;
import dev.lockstep.text.Errors;
import java.time.OffsetDateTime;
import java.util.Optional;

/** A SQL Server schema as a source. Not thread-safe. */
final class SqlServerSource extends JdbcSource {
  private final SqlServerCatalog database;
  private final SqlServerAddress address;

  private SqlServerSource(SqlServerCatalog catalog, SqlServerAddress address) {
    super(catalog, catalog.engine()::close);
    this.database = catalog;
    this.address = address;
  }

  static Source open(SqlServerAddress address, Connectors run) {
    SqlServerEngine engine = SqlServerEngine.open(address, run);
    return engine.handOver(
        () -> new SqlServerSource(SqlServerCatalog.of(engine, address), address));
  }

  /** Returns the time in the server's zone, which GETDATE also uses. */
  @Override
  public OffsetDateTime now() {
    return database.engine().now();
  }

  @Override
  public SourceTable table(String name, TypeHints hints, Optional<LoadedFiles> ledger) {
    SourceTable table = super.table(name, hints, ledger);
    String conditions = String.join("\n", hints.options().sourceConditions());
    prepareFor(table.relation() + "\n" + conditions);
    return table;
  }

  private void prepareFor(String sql) {
    if (!address.acceptsRowSecurity()) {
      RowSecurity.refuseFilteredTables(database.engine(), sql);
    }
    if (database.readsThroughViews(sql)) {
      database.engine().willReadThroughViews();
    } else {
      database.engine().willReadOnlyTables();
    }
  }

  @Override
  public Optional<ChangeLog> changeLog(CaptureSettings settings) {
    return settings.method() == CaptureMethod.LOG
        ? Optional.of(new ChangeTracking(database.engine(), settings.readOnly()))
        : Optional.empty();
  }

  @Override
  public SourceTable query(String query) {
    if (TransactSql.readsUncommittedRows(query)) {
      throw Errors.refused(
          "The query has NOLOCK, READUNCOMMITTED or READPAST, which skip rows or read ones that are never committed. Remove the hint; with ALLOW_SNAPSHOT_ISOLATION on, reading blocks no writer.");
    }
    prepareFor(query);
    return super.query(query);
  }
}
