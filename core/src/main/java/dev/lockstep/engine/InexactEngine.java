package dev.lockstep.engine;

import java.util.function.Function;

/**
 * A source engine whose {@code =} and GROUP BY may treat different values as equal, for example by
 * ignoring case. Its comparisons only find candidate keys, which an embedded engine then compares
 * exactly. Not thread-safe.
 */
public interface InexactEngine extends SourceEngine {
  /** Runs the work in a session of an engine that compares exactly and can spill to disk. */
  <T> T inEmbeddedEngine(Function<MergeEngine, T> work);
}
