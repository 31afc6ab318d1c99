package dev.lockstep.read.capture;

import dev.lockstep.connector.Connectors;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.TableSpec;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The tables of a run that read a log and have not had their turn yet. After a long stop they are
 * all far behind. {@code max_log} waits for them, or else the first would take the log from the
 * rest just before they could use it. Thread-safe.
 */
public final class WaitingTables implements Connectors.Shared {
  private final Set<String> names = ConcurrentHashMap.newKeySet();

  public static WaitingTables of(Connectors connectors) {
    return connectors.shared("tables waiting for a log", WaitingTables.class, WaitingTables::new);
  }

  /** A table that comes after another is left out, since its turn may never come. */
  public void add(TableSpec table) {
    if (table.options().has(Option.CAPTURE) && !table.options().has(Option.AFTER)) {
      names.add(table.name());
    }
  }

  public void remove(TableSpec table) {
    names.remove(table.name());
  }

  boolean isEmpty() {
    return names.isEmpty();
  }

  @Override
  public void release() {}
}
