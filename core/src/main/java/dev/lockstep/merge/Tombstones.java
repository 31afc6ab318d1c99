package dev.lockstep.merge;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.Dialect;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/**
 * The layout of the table that remembers deleted keys' versions. It has a text column for each key
 * part and one for the version, cast when used, so that widening a column never touches it.
 */
public final class Tombstones {
  public static final String VERSION = "version";

  private Tombstones() {}

  public static String keyColumn(int part) {
    return "key_" + (part + 1);
  }

  /** Whether applying the changes may alter what is remembered. */
  public static boolean areTouchedBy(Changes changes) {
    long returning = changes.target().tombstones() == null ? 0 : changes.count(Action.INSERT);
    return changes.rules().version() != null
        && changes.count(Action.DELETE, Action.BURY) + returning > 0;
  }

  /** True where the classified row {@code source} outdates the tombstone {@code buried}. */
  public static String isOutdated(Dialect dialect, Changes changes) {
    List<Column> key = changes.rules().key();
    List<String> conditions = new ArrayList<>();
    for (int part = 0; part < key.size(); part++) {
      conditions.add(
          text(dialect, key.get(part).type().cast("buried." + keyColumn(part)))
              + " = "
              + text(dialect, dialect.of("source", key.get(part))));
    }
    conditions.add(Action.isAny(Action.INSERT, Action.DELETE, Action.BURY));
    return Sql.all(conditions);
  }

  /** A query for the tombstones that the changes add. */
  public static String added(Dialect dialect, Changes changes) {
    List<Column> key = changes.rules().key();
    StringJoiner list = new StringJoiner(", ");
    for (int part = 0; part < key.size(); part++) {
      list.add(text(dialect, dialect.quote(key.get(part))) + " AS " + keyColumn(part));
    }
    list.add(
        text(dialect, dialect.quote(requireNonNull(changes.rules().version()))) + " AS " + VERSION);
    return "SELECT %s FROM %s WHERE %s"
        .formatted(list, changes.relation(), Action.isAny(Action.DELETE, Action.BURY));
  }

  private static String text(Dialect dialect, String value) {
    return dialect.bytewise(dialect.asText(value));
  }

  /** The tombstones with the names and types of the table's own key and version columns. */
  static String typed(String table, Dialect dialect, List<Column> key, Column version) {
    StringJoiner list = new StringJoiner(", ");
    for (int part = 0; part < key.size(); part++) {
      list.add(key.get(part).type().cast(keyColumn(part)) + " AS " + dialect.quote(key.get(part)));
    }
    list.add(version.type().cast(VERSION) + " AS " + dialect.quote(version));
    return "(SELECT " + list + " FROM " + table + ")";
  }
}
