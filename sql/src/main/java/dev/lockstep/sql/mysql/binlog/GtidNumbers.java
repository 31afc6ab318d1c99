package dev.lockstep.sql.mysql.binlog;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Stands a long in for each GTID, so that it can be kept with every key. Not thread-safe. */
final class GtidNumbers {
  /** For a transaction that has no GTID. */
  static final long NONE = -1;

  private static final long LOW_BITS = 0xffffffffL;

  /** The GTIDs that were met, without the low half of their numbers. */
  private final List<GtidSet.Gtid> blocks = new ArrayList<>();

  private final Map<GtidSet.Gtid, Integer> indexes = new HashMap<>();

  long of(GtidSet.Gtid gtid) {
    GtidSet.Gtid block = new GtidSet.Gtid(gtid.origin(), gtid.number() & ~LOW_BITS);
    if (indexes.putIfAbsent(block, blocks.size()) == null) {
      blocks.add(block);
    }
    return (long) indexes.getOrDefault(block, 0) << 32 | (gtid.number() & LOW_BITS);
  }

  Optional<GtidSet.Gtid> gtid(long number) {
    if (number == NONE) {
      return Optional.empty();
    }
    GtidSet.Gtid block = blocks.get((int) (number >> 32));
    return Optional.of(new GtidSet.Gtid(block.origin(), block.number() | (number & LOW_BITS)));
  }
}
