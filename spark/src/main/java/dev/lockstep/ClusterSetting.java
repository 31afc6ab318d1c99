package dev.lockstep;

import dev.lockstep.connector.Cluster;
import org.jspecify.annotations.Nullable;

/**
 * Gives a pipeline its cluster. The setting is not part of the public API, so this class lies in
 * the package of {@link Pipeline} to reach it.
 */
public final class ClusterSetting {
  private ClusterSetting() {}

  /** Returns a copy that runs on the cluster, or in the destinations' own engines if it is null. */
  public static Pipeline apply(Pipeline pipeline, @Nullable Cluster cluster) {
    return pipeline.cluster(cluster);
  }
}
