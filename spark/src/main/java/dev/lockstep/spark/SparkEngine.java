package dev.lockstep.spark;

import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.Rows;
import dev.lockstep.engine.TableChange;
import dev.lockstep.pipeline.StorageSettings;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Errors;
import dev.lockstep.text.UserSql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * Runs SQL in one Spark session. Scratch tables are stored as files, so a retried task never reads
 * the source again. Not thread-safe.
 */
final class SparkEngine implements MergeEngine {
  private final SparkSession spark;
  private final SparkDialect dialect;
  private final SparkFailures failures = new SparkFailures();
  private final SparkScratchFolder folder;
  private final ScratchTables tables;
  private final SourceLoader reads;
  private int views;

  SparkEngine(SparkSession spark, DuckDbEngine embedded, StorageSettings storage) {
    SparkSettings settings = SparkSettings.of(spark);
    this.spark = spark;
    this.dialect = new SparkDialect(embedded.dialect());
    this.folder = new SparkScratchFolder(spark, settings.scratch());
    this.tables = new ScratchTables(this);
    this.reads = new SourceLoader(this, embedded, settings, storage);
  }

  SparkSession spark() {
    return spark;
  }

  SparkScratchFolder folder() {
    return folder;
  }

  SourceLoader reads() {
    return reads;
  }

  /** Remembers the table's source, and its options so that an error can name the one at fault. */
  void configure(TableSpec spec) {
    failures.setOptions(spec.options());
    reads.from(spec.source());
  }

  @Override
  public SparkDialect dialect() {
    return dialect;
  }

  /**
   * Runs a Spark call and translates its exceptions. Every call that can fail must go through here.
   */
  <T> T call(Callable<T> work) {
    return call("", work);
  }

  /**
   * Makes this session the active one, because Spark looks up settings and catalogs in the thread's
   * active session, whichever session is called.
   */
  private <T> T call(String sql, Callable<T> work) {
    SparkSession.setActiveSession(spark);
    return failures.guard(sql, work);
  }

  /**
   * Runs standard SQL after converting its quoting. Spark quotes identifiers with backticks, and
   * treats a backslash in a string as an escape.
   */
  Dataset<org.apache.spark.sql.Row> sql(String standard) {
    String own =
        UserSql.rewriteQuoted(
            standard,
            quoted -> {
              String inner = quoted.substring(1, quoted.length() - 1);
              return quoted.startsWith("'")
                  ? "'" + inner.replace("\\", "\\\\").replace("''", "\\'") + "'"
                  : "`" + inner.replace("\"\"", "\"").replace("`", "``") + "`";
            });
    return call(standard, () -> spark.sql(own));
  }

  /** Registers the rows as a temporary view, and returns its name. */
  String view(Dataset<?> rows) {
    String name = "_lockstep_view" + ++views;
    rows.createOrReplaceTempView(name);
    return name;
  }

  @Override
  public void change(TableChange change) {
    tables.change(change);
  }

  @Override
  public List<Row> query(String sql) {
    Dataset<org.apache.spark.sql.Row> result = sql(sql);
    List<Row> rows = new ArrayList<>();
    for (org.apache.spark.sql.Row row : call(sql, result::collectAsList)) {
      List<@Nullable String> values = new ArrayList<>();
      for (int column = 0; column < row.size(); column++) {
        values.add(Objects.toString(row.get(column), null));
      }
      rows.add(new Row(values));
    }
    return rows;
  }

  @Override
  public String scratch(String name, List<Column> columns) {
    return tables.put(name, files(List.of(), columns));
  }

  @Override
  public String scratch(String name, String query) {
    return tables.put(name, tables.materialize(sql(query)));
  }

  @Override
  public long load(String table, List<Column> into, ReadRequest request) {
    SourceLoader.Loaded loaded = reads.write(folder.next(), into, request);
    tables.append(table, files(loaded.files(), into));
    return loaded.rows();
  }

  /** Reads Parquet files whose columns are named by position. */
  Dataset<org.apache.spark.sql.Row> files(List<String> paths, List<Column> columns) {
    return tables.read(
        paths,
        Columns.names(columns),
        columns.stream().map(column -> SparkTypes.of(column.type())).toList());
  }

  @Override
  public Rows read(ReadRequest request, List<ColumnType> as) {
    throw Errors.refused(
        "This operation needs to read rows out of Spark, which is not supported. Run"
            + " lockstep without Spark for this table.");
  }
}
