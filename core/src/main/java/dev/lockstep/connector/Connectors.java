package dev.lockstep.connector;

import static java.util.stream.Collectors.joining;

import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.pipeline.StorageSettings;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The connectors of one run, and what its tables share. Thread-safe. */
public final class Connectors implements AutoCloseable {
  /** Something that stays open until the run ends, such as an embedded database. */
  public interface Shared {
    void release();
  }

  private static volatile @Nullable Cluster cluster;

  private final List<Connector> connectors = new ArrayList<>();
  private final Set<String> written = ConcurrentHashMap.newKeySet();
  private final Map<String, Shared> shared = new LinkedHashMap<>();
  private final Map<String, String> writers = new ConcurrentHashMap<>();
  private final long memory;

  private final StorageSettings storage;

  public Connectors(long memory, StorageSettings storage) {
    this.storage = storage;
    this.memory = memory;
    ServiceLoader.load(Connector.class, Connector.class.getClassLoader()).forEach(connectors::add);
  }

  /** Gives this process's comparisons to a cluster from now on; null takes them back. */
  public static void handOver(@Nullable Cluster to) {
    cluster = to;
  }

  /** The run's memory budget in bytes, or 0 if the user set none. */
  public long memory() {
    return memory;
  }

  public StorageSettings storage() {
    return storage;
  }

  /** Refuses an endpoint that no connector understands, and says which place it names. */
  public String place(Endpoint endpoint) {
    Connector connector = connector(endpoint);
    return connector.schemes().get(0) + ":" + connector.place(endpoint);
  }

  /** Refuses an endpoint that cannot be a destination. */
  public void requireDestination(Endpoint endpoint) {
    writable(endpoint).place(endpoint);
  }

  /** Does work in a session of an embedded engine, which spills to disk. */
  public <T> T inEmbeddedEngine(Function<Engine, T> work) {
    return connectors.stream()
        .flatMap(connector -> connector.inEmbeddedEngine(this, work).stream())
        .findFirst()
        .orElseThrow();
  }

  /** Notes that the run writes to this endpoint. Files that it does not are opened read-only. */
  public void willWrite(Endpoint endpoint) {
    writable(endpoint);
    written.add(place(endpoint));
  }

  /** Whether the run writes to any place that starts like this. */
  public boolean writesUnder(String place) {
    return written.stream().anyMatch(other -> other.startsWith(place));
  }

  /** Refuses a destination table that another of the run's tables writes under another spelling. */
  public void claim(DestinationTable table, String writer) {
    String other = writers.putIfAbsent(table.place(), writer);
    if (other != null && !other.equals(writer)) {
      throw Errors.refused(
          "\"%s\" writes the same destination table. Give each its own destination_table.", other);
    }
  }

  public Source source(Endpoint endpoint, @Nullable Engine destinationEngine) {
    return connector(endpoint).openSource(endpoint, this, destinationEngine);
  }

  public JdbcAddress jdbcAddress(Endpoint endpoint) {
    return connector(endpoint).jdbcAddress(endpoint);
  }

  public Destination destination(Endpoint endpoint) {
    return writable(endpoint).openDestination(endpoint, this);
  }

  /** The same for comparing rows with a source, which a cluster does if there is one. */
  public Destination destinationToCompare(Endpoint endpoint) {
    Cluster given = cluster;
    return given == null ? destination(endpoint) : given.open(endpoint, writable(endpoint), this);
  }

  /** The run's one resource of this name, opened on first use. */
  public synchronized <T extends Shared> T shared(String name, Class<T> type, Supplier<T> open) {
    Shared resource = shared.get(name);
    if (resource == null) {
      resource = open.get();
      shared.put(name, resource);
    }
    return type.cast(resource);
  }

  private Connector writable(Endpoint endpoint) {
    Connector connector = connector(endpoint);
    if (!connector.isWritable()) {
      throw Errors.usage(
          "%s cannot be a destination. Use a URL that starts with %s.",
          endpoint,
          connectors.stream()
              .filter(Connector::isWritable)
              .map(other -> other.schemes().get(0) + ":")
              .collect(joining(" or ")));
    }
    return connector;
  }

  private Connector connector(Endpoint endpoint) {
    List<String> known = new ArrayList<>();
    for (Connector connector : connectors) {
      if (connector.schemes().contains(endpoint.scheme())) {
        return connector;
      }
      known.add(connector.schemes().get(0));
    }
    throw Errors.usage(
        "There is no connector for \"%s:\". %s",
        endpoint.scheme(), Words.suggest(endpoint.scheme(), known));
  }

  @Override
  public synchronized void close() {
    shared.values().forEach(Shared::release);
    shared.clear();
  }
}
