package dev.lockstep.merge;

import static java.util.Objects.requireNonNull;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;

/**
 * The layout of the tombstone table, which remembers the version at which each key was deleted. It
 * has a text column for each key column and one for the version. They are cast when used, so
 * widening a column of the main table never changes this one.
 */
public final class Tombstones {
  public static final String VERSION = "version";

  private Tombstones() {}

  public static String keyColumn(int part) {
    return "key_" + (part + 1);
  }

  /** True if applying the changes may add or remove tombstones. */
  public static boolean areTouchedBy(ClassifiedRows changes) {
    long returning = changes.target().tombstones() == null ? 0 : changes.counts().inserted();
    return changes.rules().version() != null
        && changes.count(Action.DELETE, Action.TOMBSTONE) + returning > 0;
  }

  /**
   * Returns the classified rows as the relation that {@link #isSuperseded} refers to as {@code
   * source}.
   */
  public static String supersedingRows(Dialect dialect, ClassifiedRows changes) {
    return lookup(dialect, changes)
        .relation(List.of(new Column(Action.COLUMN, dialect.type(Kind.TEXT))));
  }

  private static KeyedRelation lookup(Dialect dialect, ClassifiedRows changes) {
    return new KeyedRelation(dialect, changes.relation(), "source", changes.rules().key());
  }

  /**
   * Returns a condition that is true if the classified row {@code source} makes the tombstone
   * {@code _lockstep_buried} obsolete.
   */
  public static String isSuperseded(Dialect dialect, ClassifiedRows changes) {
    List<Column> key = changes.rules().key();
    Function<Column, String> tombstoneKey =
        part -> dialect.fromText("_lockstep_buried." + keyColumn(key.indexOf(part)), part.type());
    List<String> conditions = new ArrayList<>();
    if (dialect.has(Feature.HASH_JOIN)) {
      for (Column part : key) {
        conditions.add(
            dialect.exactText(text(dialect, tombstoneKey.apply(part), part))
                + " = "
                + dialect.exactText(text(dialect, dialect.of("source", part), part)));
      }
    } else {
      conditions.add(lookup(dialect, changes).matchesInIndexedCopy(tombstoneKey));
    }
    // An update may bring back a soft-deleted row.
    conditions.add(Action.isAny(Action.INSERT, Action.UPDATE, Action.DELETE, Action.TOMBSTONE));
    return Sql.all(conditions);
  }

  /** Returns a query for all the tombstones after the changes, or empty if they stay the same. */
  public static Optional<String> after(MergeEngine engine, ClassifiedRows changes) {
    if (!areTouchedBy(changes)) {
      return Optional.empty();
    }
    String added = added(engine.dialect(), changes);
    String before = changes.target().tombstones();
    if (before == null) {
      return Optional.of(added);
    }
    String outdated =
        "EXISTS (SELECT 1 FROM %s AS source WHERE %s)"
            .formatted(changes.relation(), isSuperseded(engine.dialect(), changes));
    if (changes.count(Action.DELETE, Action.TOMBSTONE) == 0
        && !engine.exists(before + " AS _lockstep_buried", outdated)) {
      return Optional.empty();
    }
    return Optional.of(
        added
            + " UNION ALL SELECT * FROM "
            + before
            + " AS _lockstep_buried WHERE NOT "
            + outdated);
  }

  /** A query for the tombstones that the changes add. */
  public static String added(Dialect dialect, ClassifiedRows changes) {
    List<Column> key = changes.rules().key();
    StringJoiner list = new StringJoiner(", ");
    for (int part = 0; part < key.size(); part++) {
      list.add(
          text(dialect, dialect.quote(key.get(part)), key.get(part)) + " AS " + keyColumn(part));
    }
    Column version = requireNonNull(changes.rules().version());
    list.add(text(dialect, dialect.quote(version), version) + " AS " + VERSION);
    return "SELECT %s FROM %s WHERE %s"
        .formatted(list, changes.relation(), Action.isAny(Action.DELETE, Action.TOMBSTONE));
  }

  private static String text(Dialect dialect, String value, Column column) {
    return dialect.bytewise(dialect.asText(value, column.type()));
  }

  /** The tombstones with the names and types of the table's own key and version columns. */
  static String typed(String table, Dialect dialect, List<Column> key, Column version) {
    StringJoiner list = new StringJoiner(", ");
    for (int part = 0; part < key.size(); part++) {
      list.add(
          dialect.fromText(keyColumn(part), key.get(part).type())
              + " AS "
              + dialect.quote(key.get(part)));
    }
    list.add(dialect.fromText(VERSION, version.type()) + " AS " + dialect.quote(version));
    return "(SELECT " + list + " FROM " + table + ")";
  }
}
