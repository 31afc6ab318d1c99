package dev.lockstep.pipeline;

import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The order that {@code after} puts on the tables of one run. */
public final class TableOrder {
  private final List<TableSpec> tables;
  private final Map<String, TableSpec> sorted = new LinkedHashMap<>();

  /** Sorts the tables. Throws if their {@code after} options form a cycle. */
  public TableOrder(List<TableSpec> tables) {
    this.tables = tables;
    tables.forEach(table -> visit(table, new ArrayList<>()));
  }

  /** Refuses an {@code after} that names no entry of the pipeline. */
  public static void checkNames(List<TableSpec> declared) {
    List<String> entries = declared.stream().map(TableSpec::name).toList();
    for (TableSpec table : declared) {
      for (String name : table.options().list(Option.AFTER)) {
        if (!Glob.isPattern(name) && !Glob.matchesAny(entries, name)) {
          throw Errors.usage(
              "%safter names \"%s\", which is not a table of the pipeline. %s",
              table.options().origin(Option.AFTER), name, Words.suggest(name, entries));
        }
      }
    }
  }

  /** Every table, each after those that it waits for. */
  public List<TableSpec> sorted() {
    return List.copyOf(sorted.values());
  }

  /**
   * Returns the tables that must finish before this one. Tables that are not part of this run are
   * ignored.
   */
  public List<TableSpec> before(TableSpec table) {
    List<String> after = table.options().list(Option.AFTER);
    return tables.stream()
        .filter(other -> Glob.matchesAny(after, other.name()) && !other.name().equals(table.name()))
        .toList();
  }

  private void visit(TableSpec table, List<String> path) {
    if (sorted.containsKey(table.name())) {
      return;
    }
    if (path.contains(table.name())) {
      throw Errors.usage(
          "%safter goes in a circle: %s after %s. Remove one of these after settings.",
          table.options().origin(Option.AFTER), String.join(" after ", path), table.name());
    }
    path.add(table.name());
    before(table).forEach(other -> visit(other, path));
    path.remove(path.size() - 1);
    sorted.put(table.name(), table);
  }
}
