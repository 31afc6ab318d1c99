package dev.lockstep.sql.mysql.binlog;

import dev.lockstep.sql.capture.KeyBuffer.Commit;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiPredicate;

/**
 * The XA transactions in the log that has been read. Their rows are logged when they are prepared,
 * but appear only with a later XA COMMIT, which names no rows. Not thread-safe.
 */
final class XaTransactions {
  /** Only this many steps are remembered, so that memory stays bounded. */
  private static final int MAX_STEPS = 200_000;

  private enum Kind {
    PREPARE,
    COMMIT,
    ROLLBACK
  }

  /** A step; only a prepare has {@code tables}, the fingerprints of those that it changes. */
  private record Step(Kind kind, String xid, Commit commit, Set<String> tables) {}

  /**
   * What XA means for one table between two positions.
   *
   * @param keysFrom where the keys start that may have changed since the old position
   * @param hasUnknownCommit true if a transaction has committed whose rows were not seen
   * @param at the new position
   * @param from where the next read must start
   */
  record Effect(long keysFrom, boolean hasUnknownCommit, long at, long from) {}

  private final TreeMap<Long, Step> steps = new TreeMap<>();

  /** The offset of the last step that was dropped for lack of room. */
  private long droppedUpTo = -1;

  /** Notes an XA_PREPARE event. MySQL also logs one for a commit in one phase. */
  void prepare(Commit commit, Bytes body, Set<String> tables) {
    boolean isOnePhase = body.oneByte() != 0;
    int format = (int) body.littleEndian(4);
    long first = body.littleEndian(4);
    long second = body.littleEndian(4);
    HexFormat hex = HexFormat.of();
    String xid =
        "x'"
            + hex.formatHex(body.take(first))
            + "',x'"
            + hex.formatHex(body.take(second))
            + "',"
            + format;
    if (!isOnePhase) {
      add(new Step(Kind.PREPARE, xid, commit, new HashSet<>())).tables.addAll(tables);
    }
  }

  /** Notes an XA COMMIT or XA ROLLBACK, which the server spells with the id in hexadecimal. */
  void end(Commit commit, LoggedStatement statement) {
    String[] words = statement.text().split(" ", -1);
    add(
        new Step(
            words[1].equals("commit") ? Kind.COMMIT : Kind.ROLLBACK, words[2], commit, Set.of()));
  }

  /** The same part of the log may be read again for another table. */
  private Step add(Step step) {
    Step kept = steps.computeIfAbsent(step.commit.position(), position -> step);
    if (steps.size() > MAX_STEPS) {
      droppedUpTo = Math.max(droppedUpTo, steps.pollFirstEntry().getKey());
    }
    return kept;
  }

  void discardBefore(long position) {
    steps.headMap(position).clear();
  }

  /**
   * Works out a table's next position.
   *
   * @param from as in the table's old position, like {@code at}
   * @param limit the new position if there were no XA
   * @param isSeen whether the snapshot sees the end of the transaction with some id
   */
  Effect effect(String table, long from, long at, long limit, BiPredicate<String, Commit> isSeen) {
    Map<String, Step> open = new HashMap<>();
    long keysFrom = at;
    long next = limit;
    boolean hasUnknownCommit = droppedUpTo >= from;
    long nextFrom = Long.MAX_VALUE;
    for (Step step : steps.tailMap(from).values()) {
      long position = step.commit.position();
      if (step.kind == Kind.PREPARE) {
        open.put(step.xid, step);
        continue;
      }
      Step prepare = open.remove(step.xid);
      if (position < at || step.kind == Kind.ROLLBACK) {
        continue;
      }
      if (position < next && !isSeen.test(step.xid, step.commit)) {
        next = position;
      }
      if (prepare == null) {
        hasUnknownCommit = true;
      } else {
        long prepared = prepare.commit.position();
        keysFrom = prepare.tables.contains(table) ? Math.min(keysFrom, prepared) : keysFrom;
        nextFrom = position >= next ? Math.min(nextFrom, prepared) : nextFrom;
      }
    }
    for (Step prepare : open.values()) {
      nextFrom = Math.min(nextFrom, prepare.commit.position());
    }
    return new Effect(keysFrom, hasUnknownCommit, next, Math.min(next, nextFrom));
  }
}
