package dev.lockstep.spark;

import static java.util.stream.Collectors.joining;

import dev.lockstep.connector.FirstLoadTable;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.lake.table.ExternalEngineTable;
import dev.lockstep.merge.KeepLast;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/** Stages a first load in {@link SparkChunks}, which Spark writes to the table at the end. */
record SparkFirstLoadTable(
    SparkEngine engine, ExternalEngineTable shared, SparkTransaction transaction)
    implements FirstLoadTable {

  private static final String NUMBER = "_lockstep_chunk";

  private SparkChunks chunks() {
    return new SparkChunks(engine, shared);
  }

  @Override
  public void create(List<Column> columns) {
    shared.startChunks();
  }

  @Override
  public long load(List<Column> into, ReadRequest request) {
    Path chunk = shared.addChunk();
    SourceLoader.Loaded loaded = engine.reads().write(HadoopPaths.of(chunk), into, request);
    SparkChunks.save(chunk, into, loaded.files());
    return loaded.rows();
  }

  @Override
  public void publish(List<String> key) {
    String rows = chunks().relation();
    List<Column> columns = chunks().columns();
    if (!key.isEmpty()) {
      KeyCheck keys =
          new KeyCheck(engine, key.stream().map(name -> Columns.get(columns, name)).toList());
      keys.requireNoNulls(rows);
      keys.requireUnique(rows);
    }
    transaction.fill(columns, rows, count(rows), key);
    drop();
  }

  private long count(String rows) {
    return engine.count("SELECT count(*) FROM " + rows);
  }

  @Override
  public long keepLastLoaded(List<Column> key) {
    List<Path> paths = shared.chunks();
    List<Column> columns = chunks().columns();
    long before = count(chunks().relation());
    String numbered =
        IntStream.range(0, paths.size())
            .mapToObj(
                i ->
                    "SELECT *, %s AS %s FROM %s"
                        .formatted(i, NUMBER, chunks().view(List.of(paths.get(i)))))
            .collect(joining(" UNION ALL "));
    Dataset<Row> kept =
        engine.sql(
            new KeepLast(engine.dialect(), "(" + numbered + ")", key, NUMBER + " DESC")
                .kept(Sql.list(columns, engine.dialect()::quote)));
    shared.startChunks();
    Path chunk = shared.addChunk();
    String folder = HadoopPaths.of(chunk.resolve("rows"));
    ScratchTables.write(engine, kept, folder);
    SparkChunks.save(chunk, columns, List.of(folder));
    return before - count(chunks().relation());
  }

  @Override
  public void drop() {
    shared.dropChunks();
  }
}
