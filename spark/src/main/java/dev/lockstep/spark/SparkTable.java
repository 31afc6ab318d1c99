package dev.lockstep.spark;

import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.StateStore;
import dev.lockstep.connector.TableLayout;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.engine.RowAddress;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.scan.Scan;
import dev.lockstep.lake.table.ExternalEngineTable;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.jspecify.annotations.Nullable;

/**
 * An Iceberg or Delta table whose rows Spark reads and writes. Locking, schema changes, state and
 * commits are delegated to the DuckDB-based table. Not thread-safe.
 */
final class SparkTable implements DestinationTable {
  private final SparkEngine engine;
  private final SparkTableFormat format;
  private final ExternalEngineTable shared;
  private final DestinationTable embedded;
  private @Nullable TableVersion viewed;
  private @Nullable Dataset<Row> stored;

  SparkTable(SparkEngine engine, SparkTableFormat format, ExternalEngineTable shared) {
    this.engine = engine;
    this.format = format;
    this.shared = shared;
    this.embedded = shared.table();
  }

  @Override
  public void validate(TableSpec spec) {
    engine.configure(spec);
  }

  @Override
  public void lock() {
    embedded.lock();
    engine.folder().locked();
  }

  @Override
  public Optional<TableSchema> schema() {
    return embedded
        .schema()
        .map(
            schema -> {
              SparkTypes.require(schema.columns());
              return new TableSchema(
                  engine.dialect().fromDuckDb(schema.columns()),
                  schema.primaryKey(),
                  schema.uniqueKeys(),
                  schema.indexed(),
                  schema.estimatedRows());
            });
  }

  /** Returns the stored rows in the table's current schema, which their files may not have yet. */
  @Override
  public String relation() {
    SparkDialect dialect = engine.dialect();
    List<Column> columns = schema().orElseThrow().columns();
    Dataset<Row> rows = stored();
    if (rows == null) {
      Stream<Column> address =
          rowAddress().stream().map(name -> new Column(name, dialect.type(Kind.BIGINT)));
      return engine.view(
          engine.files(List.of(), Stream.concat(address, columns.stream()).toList()));
    }
    Set<String> held = Set.of(rows.columns());
    return "(SELECT %s, %s FROM %s)"
        .formatted(
            String.join(", ", rowAddress()),
            Sql.list(
                columns,
                column ->
                    castToCurrentType(
                            held.contains(column.name()) ? dialect.quote(column) : "NULL",
                            column.type())
                        + " AS "
                        + dialect.quote(column)),
            engine.view(rows));
  }

  /**
   * Converts a value to the column's current type. UUIDs are wrapped in a function so that Iceberg
   * does not skip files by UUID bounds, which writers order in different ways.
   */
  private static String castToCurrentType(String value, ColumnType type) {
    return type.kind() == Kind.UUID
        ? "lower(" + value + ")"
        : "CAST(" + value + " AS " + SparkTypes.of(type).sql() + ")";
  }

  /** Returns the stored rows, or null if the table has no data files. */
  @SuppressWarnings("ReferenceEquality")
  private @Nullable Dataset<Row> stored() {
    TableVersion base = shared.base();
    if (base != viewed) {
      stored =
          base.exists() && !base.files().isEmpty() ? engine.call(() -> format.rows(base)) : null;
      viewed = base;
    }
    return stored;
  }

  @Override
  public String rowsMatching(String others, List<Column> columns) {
    return stored() == null
        ? relation()
        : "(SELECT * FROM %s AS target WHERE %s)"
            .formatted(relation(), KeyRange.of(engine, others, columns));
  }

  private static List<String> rowAddress() {
    return List.of(Scan.FILE, Scan.POSITION);
  }

  @Override
  public RowAddress rowAddress(TableSchema schema, List<String> key) {
    return RowAddress.rowId(rowAddress());
  }

  @Override
  public Optional<String> tombstones() {
    return new SparkTombstones(engine, shared).relation();
  }

  @Override
  public Optional<String> firstLoadRows() {
    SparkChunks chunks = new SparkChunks(engine, shared);
    return chunks.exist() ? Optional.of(chunks.relation()) : Optional.empty();
  }

  /** Writes a commit's files. Afterwards, reads see the table as it will be after the commit. */
  void write(Function<SparkMerge, Dataset<Row>> work) {
    stored =
        work.apply(
            new SparkMerge(engine, format, shared, schema().orElseThrow().columns(), relation()));
  }

  @Override
  public String location() {
    return embedded.location();
  }

  @Override
  public String tableId() {
    return embedded.tableId();
  }

  @Override
  public boolean containsPath(Path path) {
    return embedded.containsPath(path);
  }

  @Override
  public StateStore stateStore() {
    return embedded.stateStore();
  }

  @Override
  public Optional<ExternalWriteCount> externalWrites() {
    return embedded.externalWrites();
  }

  @Override
  public void prepareLayout(TableLayout wanted, Consumer<String> warnings) {
    embedded.prepareLayout(wanted, warnings);
  }

  @Override
  public TableTransaction begin() {
    return new SparkTransaction(engine, shared, this, embedded.begin());
  }

  @Override
  public boolean changesSchemaWithRows() {
    return embedded.changesSchemaWithRows();
  }
}
