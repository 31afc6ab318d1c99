package dev.lockstep.connector;

import dev.lockstep.pipeline.Endpoint;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Opens the endpoints of some URL schemes. Every run loads every connector's class, so that class
 * must not touch its driver until it is asked to load it, or to open something. Thread-safe.
 */
public interface Connector {
  /** The schemes it serves, the usual one first. */
  List<String> schemes();

  /**
   * Refuses a malformed endpoint, without connecting.
   *
   * @return a text that is equal for two endpoints that name the same place
   */
  String place(Endpoint endpoint);

  /**
   * Opens a source.
   *
   * @param destinationEngine the engine that will merge the rows; a source that this engine can
   *     read by itself uses it, so that the rows never leave it
   */
  Source openSource(Endpoint endpoint, Connectors run, @Nullable Engine destinationEngine);

  /** Loads ahead of time what opening an endpoint would. */
  default void loadDriver() {}

  /** How JDBC reaches the endpoint; called only for a database server. */
  default JdbcAddress jdbcAddress(Endpoint endpoint) {
    throw new UnsupportedOperationException(endpoint.scheme());
  }

  /** Does work in a session of its engine that belongs to no database; empty if it has none. */
  default <T> Optional<T> inEmbeddedEngine(Connectors run, Function<Engine, T> work) {
    return Optional.empty();
  }

  default boolean isWritable() {
    return false;
  }

  /** Opens a destination; called only if {@link #isWritable}. */
  default Destination openDestination(Endpoint endpoint, Connectors run) {
    throw new UnsupportedOperationException(endpoint.scheme());
  }
}
