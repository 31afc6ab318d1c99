package dev.lockstep.lake.files.values;

import dev.lockstep.connector.TypeHints;
import dev.lockstep.lake.files.input.Convention;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The facts about all the columns of a table's files, which the current batch updates. Not
 * thread-safe.
 */
public final class TableFacts {
  private final List<ColumnFacts> columns = new ArrayList<>();

  /** All columns, including those that only earlier files had, by their name in the state. */
  private final Map<String, ColumnFacts> all = new LinkedHashMap<>();

  public TableFacts(TypeHints hints, List<String> names) {
    Map<String, List<String>> stored = hints.inferred();
    for (String name : names) {
      String key = hints.options().naming().apply(name).toLowerCase(Locale.ROOT);
      List<String> phrases =
          stored.getOrDefault(key, hints.wasWritten(name) ? ColumnFacts.unrecorded() : List.of());
      ColumnFacts column = new ColumnFacts(name, hints, phrases);
      columns.add(column);
      all.put(key, column);
    }
    stored.forEach(
        (key, phrases) -> all.computeIfAbsent(key, name -> new ColumnFacts(name, hints, phrases)));
  }

  /** The batch's columns, in order. */
  public List<ColumnFacts> columns() {
    return columns;
  }

  /** Those of the given conventions that any column uses. A null layout matches any. */
  public Set<Convention> followed(List<Convention> conventions, @Nullable String layout) {
    return conventions.stream()
        .filter(
            convention ->
                all.values().stream()
                    .anyMatch(column -> column.conventions().follows(convention, layout)))
        .collect(Collectors.toSet());
  }

  /**
   * A column whose stored values may have been misread, now that a column has proved a convention.
   */
  Optional<ColumnFacts> contradictedBy(Convention shown, ColumnFacts column, String layout) {
    return all.values().stream()
        .filter(
            other ->
                other
                    .conventions()
                    .isContradictedBy(shown, other.name().equals(column.name()), layout))
        .findFirst();
  }

  /** The facts in the form in which the table's state stores them. */
  public Map<String, List<String>> toStore() {
    Map<String, List<String>> phrases = new TreeMap<>();
    all.forEach((key, column) -> phrases.put(key, column.storedFacts()));
    return phrases;
  }
}
