package dev.lockstep.connector;

import dev.lockstep.pipeline.Endpoint;

/** An engine that runs the merge rules in place of a destination's own. Thread-safe. */
public interface Cluster {
  /** Opens a destination, whose own connector is given; refuses one that it cannot write. */
  Destination open(Endpoint endpoint, Connector connector, Connectors run);
}
