package dev.lockstep.sql.base;

import dev.lockstep.text.Digest;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The names of scratch tables that are not temporary, which say when and by whom they were made.
 */
public final class ScratchNames {
  public static final String PREFIX = "_lockstep_scratch_";
  private static final Pattern NAME = Pattern.compile(PREFIX + "(\\d{1,18})_([0-9a-z]+)_\\d+");
  private static final Duration ABANDONED_AFTER = Duration.ofDays(1);

  private ScratchNames() {}

  public static String randomSessionId() {
    return Digest.of(UUID.randomUUID().toString());
  }

  /** Returns the start of a name that is made now. An underscore and a number must follow. */
  public static String start(String sessionId) {
    return PREFIX + System.currentTimeMillis() + "_" + sessionId;
  }

  /**
   * Whether it is a scratch table from over a day ago, which a killed process must have left. A run
   * whose table is dropped too early fails, and changes nothing.
   */
  public static boolean isAbandoned(String table) {
    return isAbandoned(table, (sessionId, created) -> isOld(created));
  }

  /** Like the other, by a test of the table's session and the time of its creation. */
  static boolean isAbandoned(String table, BiPredicate<String, Instant> hasEnded) {
    Matcher name = NAME.matcher(table);
    return name.matches()
        && hasEnded.test(name.group(2), Instant.ofEpochMilli(Long.parseLong(name.group(1))));
  }

  static boolean isOld(Instant created) {
    return created.plus(ABANDONED_AFTER).isBefore(Instant.now());
  }
}
