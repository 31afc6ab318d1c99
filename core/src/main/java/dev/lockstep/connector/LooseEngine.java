package dev.lockstep.connector;

import java.util.function.Function;

/**
 * A source's engine whose {@code =} and GROUP BY may call different values equal, as by ignoring
 * case. It only narrows a search for keys; an embedded engine has the last word. Not thread-safe.
 */
public interface LooseEngine extends Engine {
  /** Does work in a session of an engine that compares exactly, and spills to disk. */
  <T> T inEmbeddedEngine(Function<Engine, T> work);
}
