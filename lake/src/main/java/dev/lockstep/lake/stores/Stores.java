package dev.lockstep.lake.stores;

import dev.lockstep.connector.Connectors;
import dev.lockstep.pipeline.StorageSettings;
import java.util.HashMap;
import java.util.Map;

/** The object store clients and the disk cache that all tables of a run share. Thread-safe. */
final class Stores implements Connectors.Shared {
  private final StorageSettings settings;
  private final Scratch scratch;
  private final Map<BucketUrl, Bucket> buckets = new HashMap<>();

  private Stores(StorageSettings settings) {
    this.settings = settings;
    this.scratch = new Scratch(settings);
  }

  static Stores of(Connectors run) {
    return run.shared("stores", Stores.class, () -> new Stores(run.storage()));
  }

  Scratch scratch() {
    return scratch;
  }

  synchronized Bucket bucket(BucketUrl url) {
    return buckets.computeIfAbsent(url, first -> new Bucket(url, Services.open(url, settings)));
  }

  @Override
  public synchronized void release() {
    buckets.values().forEach(Bucket::close);
    scratch.close();
  }
}
