package dev.lockstep.connector;

import dev.lockstep.types.TableSchema;
import java.util.List;

/**
 * A source's table, query or set of files.
 *
 * @param relation what to put after FROM
 * @param schema has no columns when every file has been loaded before
 * @param files the files whose ledger entries are new or changed
 * @param notes warnings about how it is read
 * @param confirm throws if what has been read cannot be trusted, as when a file changed meanwhile
 */
public record SourceTable(
    String relation,
    TableSchema schema,
    List<SourceFile> files,
    List<String> notes,
    Runnable confirm) {

  public static SourceTable of(String relation, TableSchema schema) {
    return new SourceTable(relation, schema, List.of(), List.of(), () -> {});
  }
}
