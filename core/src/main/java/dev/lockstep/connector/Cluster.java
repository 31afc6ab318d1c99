package dev.lockstep.connector;

import dev.lockstep.pipeline.Endpoint;

/**
 * An external engine, such as Spark, that runs the merge rules instead of the destination's own
 * engine. Thread-safe.
 */
public interface Cluster {
  /**
   * Opens a destination, given its normal connector. Must throw if the cluster cannot write to it.
   */
  Destination open(Endpoint endpoint, Connector connector, Connectors run);
}
