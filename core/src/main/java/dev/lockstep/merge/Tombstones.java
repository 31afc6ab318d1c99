package dev.lockstep.merge;

import dev.lockstep.connector.Dialect;
import dev.lockstep.types.Column;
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
