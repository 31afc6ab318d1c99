package dev.lockstep.plan;

import dev.lockstep.merge.MergeRules;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * What decides which rows and values belong in a table. Saved progress is good only for the
 * definition that it was made under. State holds digests, as a query may hold a secret.
 */
public record TableDefinition(Map<String, String> digests) {
  private static final List<Option> OPTIONS =
      List.of(
          Option.QUERY,
          Option.WHERE,
          Option.COLUMNS,
          Option.EXCLUDE_COLUMNS,
          Option.KEY,
          Option.CURSOR,
          Option.INITIAL_VALUE,
          Option.VERSION,
          Option.DELETE_WHEN,
          Option.MERGE_UPDATE_COLUMNS,
          Option.MERGE_EXCLUDE_COLUMNS,
          Option.UPDATE_WHEN);
  private static final List<Option> OF_FILES =
      List.of(
          Option.QUOTE,
          Option.ESCAPE,
          Option.ENCODING,
          Option.DECIMAL_MARK,
          Option.DATE_FORMAT,
          Option.HEADER_ROW,
          Option.SHEET);
  private static final List<Option> NOT_OF_ROWS =
      List.of(
          Option.COLUMNS,
          Option.EXCLUDE_COLUMNS,
          Option.CURSOR,
          Option.VERSION,
          Option.STRATEGY,
          Option.MERGE_UPDATE_COLUMNS,
          Option.MERGE_EXCLUDE_COLUMNS,
          Option.UPDATE_WHEN);

  private static final String TOMBSTONES = "tombstones";
  private static final String SOURCE_COLUMNS = "the source's columns";

  static TableDefinition of(
      TableSpec spec, Options options, Strategy strategy, boolean changesOnly) {
    Map<String, String> digests = new TreeMap<>();
    for (Option option : OPTIONS) {
      if (options.has(option)) {
        digests.put(option.toString(), Digest.of(String.join("\0", options.list(option))));
      }
    }
    if (!options.has(Option.QUERY) && !spec.source().isFiles()) {
      digests.put(Option.SOURCE_TABLE.toString(), Digest.of(spec.sourceTable()));
    }
    // With a unique key these two leave the same rows.
    Strategy outcome = strategy == Strategy.DELETE_INSERT ? Strategy.MERGE : strategy;
    digests.put(Option.STRATEGY.toString(), outcome.toString());
    for (Option flag : List.of(Option.CHANGES, Option.REPLACE_GROUPS)) {
      if (flag == Option.CHANGES ? changesOnly : options.isOn(flag)) {
        digests.put(flag.toString(), "true");
      }
    }
    return new TableDefinition(digests);
  }

  /** Adds what only the source's catalog knows: the columns, their types, and the key. */
  TableDefinition withColumns(TableMapping mapping) {
    List<String> columns =
        Sql.each(mapping.columns(), column -> column.name() + " " + column.type());
    Collections.sort(columns);
    Map<String, String> all = new TreeMap<>(digests);
    all.put(SOURCE_COLUMNS, Digest.of(columns + "\0" + Columns.names(mapping.key())));
    // They decide a file's values. A ledger's files were right as they were loaded, so not there.
    for (Option option : OF_FILES) {
      mapping
          .rules()
          .options()
          .text(option)
          .ifPresent(value -> all.put(option.toString(), Digest.of(value)));
    }
    return new TableDefinition(all);
  }

  /** The parts in which a saved definition differs; none if it is unknown. */
  List<String> changesSince(Map<String, String> saved) {
    if (saved.isEmpty()) {
      return List.of();
    }
    Set<String> parts = new TreeSet<>(saved.keySet());
    parts.addAll(digests.keySet());
    parts.remove(TOMBSTONES);
    parts.removeIf(part -> Objects.equals(saved.get(part), digests.get(part)));
    return List.copyOf(parts);
  }

  /**
   * The changed parts that decide which rows a read has, rather than their values or how changes
   * are found.
   */
  List<String> changesOfRowsSince(Map<String, String> saved) {
    List<String> changed = new ArrayList<>(changesSince(saved));
    if (!changed.remove(SOURCE_COLUMNS)) {
      // That digest covers the key, so the option only spells out the one that was used.
      changed.remove(Option.KEY.toString());
    }
    NOT_OF_ROWS.forEach(option -> changed.remove(option.toString()));
    return changed;
  }

  /** Whether a saved definition is that of a source table with another name. */
  static boolean isOfAnotherTable(TableSpec spec, Map<String, String> saved) {
    String table = saved.get(Option.SOURCE_TABLE.toString());
    return table != null
        && !spec.options().has(Option.QUERY)
        && !table.equals(Digest.of(spec.sourceTable()));
  }

  /** What to store, with the columns that remembered deletes are in terms of. */
  public Map<String, String> toSave(MergeRules rules, Map<String, String> saved) {
    Map<String, String> all = new TreeMap<>(digests);
    Column version = rules.version();
    String layout =
        version == null
            ? saved.get(TOMBSTONES)
            : Digest.of(Columns.names(rules.key()) + "\0" + version.name());
    if (layout != null) {
      all.put(TOMBSTONES, layout);
    }
    return all;
  }

  /**
   * Whether deletes that were remembered under a saved definition still mean the same. A run that
   * merely has no version or no markers leaves them for the next that has.
   */
  public boolean keepsTombstones(MergeRules rules, Map<String, String> saved) {
    Map<String, String> now = toSave(rules, saved);
    return Stream.of(TOMBSTONES, Option.DELETE_WHEN.toString())
        .allMatch(
            part ->
                !now.containsKey(part)
                    || !saved.containsKey(part)
                    || Objects.equals(now.get(part), saved.get(part)));
  }
}
