package dev.lockstep.sql;

import dev.lockstep.connector.Connectors;
import dev.lockstep.types.ForeignKey;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The foreign keys of each destination schema, read once for the tables of a run. Thread-safe. */
public final class ForeignKeyCache implements Connectors.Shared {
  /** A loop runs for days, and must notice a new key. */
  private static final Duration LIFETIME = Duration.ofSeconds(10);

  private record Entry(List<ForeignKey> keys, long readAt) {}

  private final Map<List<String>, Entry> schemas = new ConcurrentHashMap<>();

  public static ForeignKeyCache of(Connectors run) {
    return run.shared("foreign keys", ForeignKeyCache.class, ForeignKeyCache::new);
  }

  List<ForeignKey> keys(WritableCatalog schema) {
    Entry entry = schemas.get(key(schema));
    return entry == null || System.nanoTime() - entry.readAt > LIFETIME.toNanos()
        ? readAgain(schema)
        : entry.keys;
  }

  /** Tables of one run may be written by different users, who need not see the same keys. */
  private static List<String> key(WritableCatalog schema) {
    return List.of(schema.place(""), schema.viewer());
  }

  void clear() {
    schemas.clear();
  }

  List<ForeignKey> readAgain(WritableCatalog schema) {
    List<ForeignKey> keys = schema.enforcedKeys();
    schemas.put(key(schema), new Entry(keys, System.nanoTime()));
    return keys;
  }

  @Override
  public void release() {}
}
