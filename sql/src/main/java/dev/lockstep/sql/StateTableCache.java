package dev.lockstep.sql;

import dev.lockstep.connector.Connectors;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The schemas in which the {@link StateTables} have just been seen, so that not every table of a
 * run asks again. No commit depends on this: if they are gone, or hidden from another user, reading
 * the state fails. Thread-safe.
 */
final class StateTableCache implements Connectors.Shared {
  private static final Duration LIFETIME = Duration.ofSeconds(1);

  private final Map<String, Long> seenAt = new ConcurrentHashMap<>();

  static StateTableCache of(Connectors run) {
    return run.shared("state tables", StateTableCache.class, StateTableCache::new);
  }

  boolean existIn(WritableCatalog schema) {
    String place = schema.place(StateTables.STATE);
    Long seen = seenAt.get(place);
    if (seen != null && System.nanoTime() - seen < LIFETIME.toNanos()) {
      return true;
    }
    boolean exist = schema.exists(StateTables.STATE);
    if (exist) {
      seenAt.put(place, System.nanoTime());
    }
    return exist;
  }

  @Override
  public boolean outlivesRound() {
    return false;
  }

  @Override
  public void release() {}
}
