package dev.lockstep.connector;

import dev.lockstep.types.TableSchema;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A source's table, query or set of files.
 *
 * @param relation what to put after FROM
 * @param schema has no columns when every file has been loaded before
 * @param notes warnings about how it is read
 * @param inferred what is newly known of files without types, to be kept in the table's state; it
 *     replaces what {@link Guidance#inferred} gave for the same columns
 */
public record SourceTable(
    String relation,
    TableSchema schema,
    List<String> notes,
    Origin origin,
    Map<String, List<String>> inferred) {
  public SourceTable(String relation, TableSchema schema, List<String> notes, Origin origin) {
    this(relation, schema, notes, origin, Map.of());
  }

  /**
   * The files behind a relation.
   *
   * @param paths the files or the folder that it reads
   * @param entries the files whose ledger entries are new or changed
   * @param hasMore whether new files are left for another batch
   * @param isCheap whether reading it again costs no more than reading a copy
   * @param confirm throws if what has been read cannot be trusted, as when a file changed meanwhile
   * @param parts gives relations that together have its rows; none if it is not cut by files
   * @param verify throws if a file is damaged that has a row which meets an SQL condition; it
   *     spares a read by cursor the checksums of all the other files
   */
  public record Origin(
      List<Path> paths,
      List<SourceFile> entries,
      boolean hasMore,
      boolean isCheap,
      Runnable confirm,
      Supplier<List<Part>> parts,
      Consumer<String> verify) {

    public Origin(
        List<Path> paths,
        List<SourceFile> entries,
        boolean hasMore,
        boolean isCheap,
        Runnable confirm) {
      this(paths, entries, hasMore, isCheap, confirm, List::of, condition -> {});
    }

    public static final Origin NONE = new Origin(List.of(), List.of(), false, false, () -> {});
  }

  public static SourceTable of(String relation, TableSchema schema) {
    return new SourceTable(relation, schema, List.of(), Origin.NONE);
  }
}
