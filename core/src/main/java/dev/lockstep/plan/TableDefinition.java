package dev.lockstep.plan;

import dev.lockstep.merge.MergeRules;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.shape.Masks;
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
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * The options and columns that decide which rows and values belong in a table. Saved progress is
 * valid only for the definition that it was saved with. The state holds only digests, because a
 * query may contain a secret.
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
          Option.FOOTER,
          Option.SHEET);
  private static final List<Option> NOT_OF_ROWS =
      List.of(
          Option.COLUMNS,
          Option.EXCLUDE_COLUMNS,
          Option.CURSOR,
          Option.VERSION,
          Option.STRATEGY,
          Option.MASK,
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
    // With a unique key, these two strategies produce the same rows.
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
    List<String> masks =
        mapping.columns().stream()
            .filter(Column::isMasked)
            .map(
                column ->
                    column.name()
                        + " "
                        + Masks.label(mapping.rules().options(), column.is(Column.Trait.HASHED)))
            .sorted()
            .toList();
    if (!masks.isEmpty()) {
      all.put(Option.MASK.toString(), Digest.of(masks.toString()));
    }
    // These options change the values read from files. An inbox does not get here, because its
    // ledger records them for each file.
    for (Option option : OF_FILES) {
      mapping
          .rules()
          .options()
          .text(option)
          .ifPresent(value -> all.put(option.toString(), Digest.of(value)));
    }
    return new TableDefinition(all);
  }

  /** Returns the parts that differ from a saved definition, or none if no definition was saved. */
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
   * Returns the changed parts that affect which rows are read. Parts that affect only the values,
   * or how changes are found, are left out.
   */
  List<String> changesOfRowsSince(Map<String, String> saved) {
    List<String> changed = new ArrayList<>(changesSince(saved));
    if (!changed.remove(SOURCE_COLUMNS)) {
      // The columns' digest includes the key and is unchanged, so the option names the same key as
      // before.
      changed.remove(Option.KEY.toString());
    }
    NOT_OF_ROWS.forEach(option -> changed.remove(option.toString()));
    return changed;
  }

  /** Whether the saved definition was made for a source table with a different name. */
  static boolean isOfAnotherTable(TableSpec spec, Map<String, String> saved) {
    String table = saved.get(Option.SOURCE_TABLE.toString());
    return table != null
        && !spec.options().has(Option.QUERY)
        && !table.equals(Digest.of(spec.sourceTable()));
  }

  /**
   * Returns the definition to save, with a digest of the key and version columns that the
   * tombstones refer to.
   */
  public Map<String, String> toSave(MergeRules rules, Map<String, String> saved) {
    Map<String, String> all = new TreeMap<>(digests);
    Column version = rules.version();
    String layout =
        version == null
            ? saved.get(TOMBSTONES)
            : tombstoneLayout(Columns.names(rules.key()), version.name());
    if (layout != null) {
      all.put(TOMBSTONES, layout);
    }
    return all;
  }

  /**
   * Whether tombstones that were written under the saved definition are still valid. A run with no
   * {@code version} or no {@code delete_when} keeps them for a later run that has those options.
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

  private static String tombstoneLayout(List<String> key, String version) {
    return Digest.of(key + "\0" + version);
  }

  /** Returns a saved definition whose tombstones stay valid when columns are renamed. */
  public static Map<String, String> renamed(
      Map<String, String> saved, List<String> key, String version, UnaryOperator<String> name) {
    Map<String, String> all = new TreeMap<>(saved);
    all.replace(
        TOMBSTONES,
        tombstoneLayout(key, version),
        tombstoneLayout(Sql.each(key, name), name.apply(version)));
    return all;
  }
}
