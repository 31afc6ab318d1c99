package dev.lockstep.spark;

import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.table.ExternalEngineTable;
import dev.lockstep.text.Json;
import dev.lockstep.types.Column;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * The chunks of a first load. Each chunk is a folder of Parquet files with a list of the valid
 * ones, because a retried task leaves an extra file.
 */
record SparkChunks(SparkEngine engine, ExternalEngineTable shared) {
  private static final String LIST = "chunk.json";

  boolean exist() {
    return !shared.chunks().isEmpty()
        && shared.chunks().stream().allMatch(chunk -> Files.exists(chunk.resolve(LIST)));
  }

  private static Json list(Path chunk) {
    return Json.parse(Storage.read(chunk.resolve(LIST)).orElseThrow());
  }

  List<Column> columns() {
    return engine
        .dialect()
        .fromDuckDb(
            list(shared.chunks().get(0)).objects("columns").stream()
                .map(column -> new Column(column.text("name"), shared.type(column.text("type"))))
                .toList());
  }

  String view(List<Path> chunks) {
    return engine.view(
        engine.files(
            chunks.stream().flatMap(chunk -> list(chunk).texts("files").stream()).toList(),
            columns()));
  }

  String relation() {
    return view(shared.chunks());
  }

  static void save(Path chunk, List<Column> columns, List<String> files) {
    List<Json> described =
        columns.stream()
            .map(
                column ->
                    new Json().put("name", column.name()).put("type", column.type().sqlName()))
            .toList();
    Storage.replace(
        chunk.resolve(LIST), new Json().put("columns", described).put("files", files).toString());
  }
}
