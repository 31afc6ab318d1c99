package dev.lockstep.sql.mysql.binlog;

import java.util.HashMap;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;

/** A set of MySQL's transaction ids, such as {@code uuid:1-5:9,uuid:tag:1}. Immutable. */
final class GtidSet {
  /**
   * One transaction's id.
   *
   * @param origin the UUID of the server that ran it, without dashes, followed by any tag
   */
  record Gtid(String origin, long number) {
    static Gtid read(Bytes body) {
      body.skip(1);
      return new Gtid(HexFormat.of().formatHex(body.take(16)), body.littleEndian(8));
    }

    /** After three numbers about the message, each field follows its own number. */
    static Gtid readTagged(Bytes body) {
      for (int skipped = 0; skipped < 3 + 2 + 1; skipped++) {
        body.variable();
      }
      byte[] uuid = new byte[16];
      for (int i = 0; i < uuid.length; i++) {
        uuid[i] = (byte) body.variable();
      }
      body.variable();
      // The lowest bit is the sign.
      long number = body.variable() >>> 1;
      body.variable();
      return new Gtid(HexFormat.of().formatHex(uuid) + body.text(body.variable()), number);
    }
  }

  private final String text;

  /** By origin, the last number of each range, by its first. */
  private final Map<String, TreeMap<Long, Long>> ranges = new HashMap<>();

  GtidSet(String printed) {
    this.text = printed.replaceAll("\\s", "");
    for (String server : text.toLowerCase(Locale.ROOT).split(",", -1)) {
      String[] parts = server.split(":", -1);
      String tag = "";
      for (int i = 1; i < parts.length; i++) {
        if (Character.isDigit(parts[i].charAt(0))) {
          String[] ends = parts[i].split("-", -1);
          ranges
              .computeIfAbsent(parts[0].replace("-", "") + tag, origin -> new TreeMap<>())
              .put(Long.valueOf(ends[0]), Long.valueOf(ends[ends.length - 1]));
        } else {
          tag = parts[i];
        }
      }
    }
  }

  boolean contains(Gtid gtid) {
    return contains(gtid.origin, gtid.number, gtid.number);
  }

  private boolean contains(String origin, long first, long last) {
    TreeMap<Long, Long> own = ranges.get(origin);
    Map.Entry<Long, Long> range = own == null ? null : own.floorEntry(first);
    return range != null && range.getValue() >= last;
  }

  boolean containsAll(GtidSet other) {
    return other.ranges.entrySet().stream()
        .allMatch(
            origin ->
                origin.getValue().entrySet().stream()
                    .allMatch(
                        range -> contains(origin.getKey(), range.getKey(), range.getValue())));
  }

  @Override
  public String toString() {
    return text;
  }
}
