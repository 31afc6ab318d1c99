package dev.lockstep.spark;

import static java.util.stream.Collectors.joining;

import dev.lockstep.connector.FirstLoadTable;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.table.ExternalEngineTable;
import dev.lockstep.merge.Equality;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.text.Json;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * The chunks of a first load. Each chunk is a folder of Parquet files with a list of the valid
 * ones, because a retried task leaves an extra file.
 */
record SparkHiddenTable(SparkEngine engine, ExternalEngineTable shared, SparkTable table)
    implements FirstLoadTable {
  private static final String LIST = "chunk.json";
  private static final String NUMBER = "_lockstep_chunk";

  @Override
  public boolean exists() {
    return !shared.chunks().isEmpty()
        && shared.chunks().stream().allMatch(chunk -> Files.exists(chunk.resolve(LIST)));
  }

  private static Json list(Path chunk) {
    return Json.parse(Storage.read(chunk.resolve(LIST)).orElseThrow());
  }

  private List<Column> columns() {
    return engine
        .dialect()
        .fromDuckDb(
            list(shared.chunks().get(0)).objects("columns").stream()
                .map(column -> new Column(column.text("name"), shared.type(column.text("type"))))
                .toList());
  }

  private String view(List<Path> chunks) {
    return engine.view(
        engine.files(
            chunks.stream().flatMap(chunk -> list(chunk).texts("files").stream()).toList(),
            columns()));
  }

  @Override
  public String relation() {
    return view(shared.chunks());
  }

  @Override
  public void create(List<Column> columns) {
    shared.startChunks();
  }

  @Override
  public long load(List<Column> into, ReadRequest request) {
    Path chunk = shared.addChunk();
    SourceLoader.Loaded loaded = engine.reads().write(HadoopPaths.of(chunk), into, request);
    save(chunk, into, loaded.files());
    return loaded.rows();
  }

  private static void save(Path chunk, List<Column> columns, List<String> files) {
    List<Json> described =
        columns.stream()
            .map(
                column ->
                    new Json().put("name", column.name()).put("type", column.type().sqlName()))
            .toList();
    Storage.replace(
        chunk.resolve(LIST), new Json().put("columns", described).put("files", files).toString());
  }

  @Override
  public void publish(List<String> key) {
    String rows = relation();
    List<Column> columns = columns();
    if (!key.isEmpty()) {
      KeyCheck keys =
          new KeyCheck(engine, key.stream().map(name -> Columns.get(columns, name)).toList());
      keys.requireNoNulls(rows);
      keys.requireUnique(rows);
    }
    table.fill(columns, rows, count(rows), key);
    drop();
  }

  private long count(String rows) {
    return engine.count("SELECT count(*) FROM " + rows);
  }

  @Override
  public long keepLastLoaded(List<Column> key) {
    List<Path> chunks = shared.chunks();
    List<Column> columns = columns();
    long before = count(relation());
    String numbered =
        IntStream.range(0, chunks.size())
            .mapToObj(
                i ->
                    "SELECT *, %s AS %s FROM %s".formatted(i, NUMBER, view(List.of(chunks.get(i)))))
            .collect(joining(" UNION ALL "));
    Dataset<Row> kept =
        engine.sql(
            """
        SELECT %s FROM (
          SELECT *, row_number() OVER (PARTITION BY %s ORDER BY %s DESC) AS _lockstep_copy FROM (%s) AS loaded
        ) WHERE _lockstep_copy = 1"""
                .formatted(
                    Sql.list(columns, engine.dialect()::quote),
                    new Equality(engine.dialect()).exact("loaded", key),
                    NUMBER,
                    numbered));
    shared.startChunks();
    Path chunk = shared.addChunk();
    String folder = HadoopPaths.of(chunk.resolve("rows"));
    ScratchTables.write(engine, kept, folder);
    save(chunk, columns, List.of(folder));
    return before - count(relation());
  }

  @Override
  public void drop() {
    shared.dropChunks();
  }
}
