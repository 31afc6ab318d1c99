package dev.lockstep.connector;

import dev.lockstep.types.TableSchema;
import java.nio.file.Path;
import java.util.List;

/**
 * A source's table, query or set of files.
 *
 * @param relation what to put after FROM
 * @param schema has no columns when every file has been loaded before
 * @param paths the files or the folder that it is read from, if it is no database's
 * @param files the files whose ledger entries are new or changed
 * @param notes warnings about how it is read
 * @param confirm throws if what has been read cannot be trusted, as when a file changed meanwhile
 */
public record SourceTable(
    String relation,
    TableSchema schema,
    List<Path> paths,
    List<SourceFile> files,
    List<String> notes,
    Runnable confirm) {

  public static SourceTable of(String relation, TableSchema schema) {
    return new SourceTable(relation, schema, List.of(), List.of(), List.of(), () -> {});
  }
}
