package dev.lockstep.spark;

import static java.util.Objects.requireNonNull;

import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.TableChange;
import dev.lockstep.text.Sql;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A session's scratch tables, stored as views of immutable files. Spark cannot modify a view, so a
 * change writes new files, and replaces the view. Not thread-safe.
 */
final class ScratchTables {
  private final SparkEngine engine;
  private final Map<String, Dataset<Row>> tables = new HashMap<>();

  ScratchTables(SparkEngine engine) {
    this.engine = engine;
  }

  String put(String name, Dataset<Row> rows) {
    tables.put(name, rows);
    rows.createOrReplaceTempView(name);
    return name;
  }

  private Dataset<Row> get(String name) {
    return requireNonNull(tables.get(name), name);
  }

  /** Appends rows that are already stored in files. Columns that they lack are NULL. */
  void append(String name, Dataset<Row> rows) {
    put(name, engine.call(() -> get(name).unionByName(rows, true)));
  }

  /**
   * Materializes the rows, so that they are computed only once. The files name their columns by
   * position, so any column name works.
   */
  Dataset<Row> materialize(Dataset<Row> rows) {
    String folder = engine.folder().next();
    List<String> names = List.of(rows.columns());
    write(engine, rows, folder);
    return read(
        List.of(folder),
        names,
        Stream.of(rows.schema().fields()).map(StructField::dataType).toList());
  }

  static void write(SparkEngine engine, Dataset<Row> rows, String folder) {
    String[] positions =
        IntStream.range(0, rows.columns().length)
            .mapToObj(ReadRequest::alias)
            .toArray(String[]::new);
    engine.call(
        () -> {
          rows.toDF(positions).write().parquet(folder);
          return folder;
        });
  }

  Dataset<Row> read(List<String> paths, List<String> names, List<DataType> types) {
    StructType schema =
        DataTypes.createStructType(
            IntStream.range(0, types.size())
                .mapToObj(
                    i -> DataTypes.createStructField(ReadRequest.alias(i), types.get(i), true))
                .toList());
    return engine.call(
        () ->
            (paths.isEmpty()
                    ? engine.spark().createDataFrame(List.<Row>of(), schema)
                    : reader(engine).schema(schema).parquet(paths.toArray(new String[0])))
                .toDF(names.toArray(new String[0])));
  }

  /** Returns a reader that does not treat brackets or stars in a path as a glob. */
  static org.apache.spark.sql.DataFrameReader reader(SparkEngine engine) {
    return engine.spark().read().option("__globPaths__", false);
  }

  void change(TableChange change) {
    String table = change.table();
    if (change instanceof TableChange.Insert insert) {
      String columns =
          insert.columns().isEmpty()
              ? list(table, engine.dialect()::quote)
              : String.join(", ", insert.columns());
      append(
          table,
          materialize(
              engine.sql("SELECT * FROM (%s) AS inserted(%s)".formatted(insert.query(), columns))));
    } else if (change instanceof TableChange.Update update) {
      String changed =
          "CASE WHEN %1$s THEN %2$s ELSE %3$s END AS %3$s"
              .formatted(update.condition(), update.value(), update.column());
      String columns =
          list(
              table,
              column -> column.equals(update.column()) ? changed : engine.dialect().quote(column));
      replace(table, "SELECT %s FROM %s AS target".formatted(columns, table));
    } else {
      replace(
          table,
          "SELECT * FROM %s AS source WHERE (%s) IS NOT TRUE"
              .formatted(table, ((TableChange.Delete) change).condition()));
    }
  }

  private String list(String table, Function<String, String> item) {
    return Sql.list(List.of(get(table).columns()), item);
  }

  private void replace(String table, String query) {
    put(table, materialize(engine.sql(query)));
  }
}
