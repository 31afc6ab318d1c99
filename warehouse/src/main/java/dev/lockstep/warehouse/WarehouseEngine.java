package dev.lockstep.warehouse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Connector;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.Rows;
import dev.lockstep.engine.TableChange;
import dev.lockstep.sql.JdbcSession;
import dev.lockstep.sql.base.ScratchNames;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** A warehouse's session as the engine of the merge rules. Not thread-safe. */
final class WarehouseEngine implements MergeEngine, AutoCloseable {

  private final WarehouseCatalog catalog;
  private final Connector.SchemaAddress address;
  private final Session session;
  private final String sessionName = ScratchNames.start(ScratchNames.randomSessionId());
  private final ResultCache cache = new ResultCache(sessionName);
  private final Set<String> scratchRelations = new HashSet<>();
  private final List<String> created = new ArrayList<>();
  private final List<RowWrites.OtherInsert> heldInserts = new ArrayList<>();

  WarehouseEngine(WarehouseCatalog catalog, Connector.SchemaAddress address) {
    this.address = address;
    this.catalog = catalog;
    this.session = catalog.engine();
  }

  /** Where the endpoint's URL leads. */
  Connector.SchemaAddress address() {
    return address;
  }

  ResultCache cache() {
    return cache;
  }

  /** The schema that the endpoint's URL leads to. */
  WarehouseCatalog catalog() {
    return catalog;
  }

  @Override
  public Dialect dialect() {
    return session.dialect();
  }

  @Override
  public List<Row> query(String sql) {
    return cache.query(sql, () -> session.query(sql));
  }

  @Override
  public Rows read(ReadRequest request, List<ColumnType> as) {
    cache.stop();
    return session.read(request, as);
  }

  @Override
  public String trueOrError(UnaryOperator<String> condition, String value, ColumnType type) {
    return session.trueOrError(condition, value, type);
  }

  /** An insert into any other table, such as dlt's list of loads, waits for the next commit. */
  @Override
  public void change(TableChange change) {
    if (change instanceof TableChange.Insert insert && !scratchRelations.contains(insert.table())) {
      heldInserts.add(new RowWrites.OtherInsert(insert.table(), insert.columns(), insert.query()));
    } else {
      cache.execute(change.statement(dialect()), () -> session.change(change));
    }
  }

  /** The statements that wait for a commit. The transaction clears them as it closes. */
  List<RowWrites.OtherInsert> heldInserts() {
    return heldInserts;
  }

  @Override
  public String scratch(String name, List<Column> columns) {
    String described = Sql.list(columns, catalog::definition);
    return createScratch(described, table -> catalog.createScratch(table, columns));
  }

  @Override
  public String scratch(String name, String query) {
    return createScratch(query, table -> catalog.createScratch(table, query));
  }

  /** Each table gets a new name, because the query that fills it may read the one it replaces. */
  private String createScratch(String described, Consumer<String> create) {
    String table = sessionName + "_" + scratchRelations.size();
    cache.execute(
        described,
        () -> {
          created.add(table);
          create.accept(table);
        });
    scratchRelations.add(catalog.scratchRelation(table));
    return catalog.scratchRelation(table);
  }

  @Override
  public long load(String table, List<Column> into, ReadRequest request) {
    if (equals(request.engine())) {
      return insert(table, request.as(into, dialect()));
    }
    try (Rows rows = request.rows(JdbcSession.types(into), dialect())) {
      if (!cache.isRecording()) {
        return upload(table, into, rows);
      }
      BufferedRows buffered = BufferedRows.ahead(rows, JdbcSession.types(into));
      if (!buffered.isComplete()) {
        cache.stop();
        return upload(table, into, buffered);
      }
      cache.execute(table + buffered.digest(), () -> upload(table, into, buffered));
      return buffered.size();
    }
  }

  /** Like {@link #load}, into a table that has one more column, which gets a number in each row. */
  long loadTagged(String table, List<Column> into, ReadRequest request, Column tag, long number) {
    cache.stop();
    if (equals(request.engine())) {
      return insert(
          table,
          "SELECT source.*, %s FROM (%s) AS source".formatted(number, request.as(into, dialect())));
    }
    try (Rows rows = request.rows(JdbcSession.types(into), dialect())) {
      List<Column> all = Stream.concat(into.stream(), Stream.of(tag)).toList();
      return upload(table, all, new CountedRows(rows, into.size(), number));
    }
  }

  private long insert(String table, String query) {
    cache.stop();
    return session.execute("INSERT INTO " + table + " " + query);
  }

  long upload(String table, List<Column> into, Rows rows) {
    return upload(table, into, new CountedRows(rows, into.size(), 0));
  }

  private long upload(String table, List<Column> into, CountedRows rows) {
    long stored = rows.isEmpty() ? 0 : session.upload(table, into, rows);
    if (stored != rows.count()) {
      throw Errors.retryable(
          "%s stored %s of the %s that were sent, so nothing was committed.",
          catalog.identity(), Words.number(stored), Words.count(rows.count(), "row"));
    }
    return stored;
  }

  @Override
  public void cancel() {
    session.cancel();
  }

  @Override
  public void close() {
    try (session) {
      if (!created.isEmpty()) {
        catalog.dropScratch(created);
      }
    } catch (LockstepException ignored) {
      // The connection is lost. The tables expire, or a later run drops them.
    }
  }
}
