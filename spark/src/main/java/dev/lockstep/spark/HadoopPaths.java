package dev.lockstep.spark;

import dev.lockstep.lake.storage.Storage;
import java.nio.file.Path;

/** Converts Lockstep's paths to Hadoop's notation. */
final class HadoopPaths {
  private HadoopPaths() {}

  /** Always includes a scheme, since the cluster's default file system may not be the local one. */
  static String of(Path path) {
    return Storage.isLocal(path) ? "file:" + path : path.toString();
  }

  static String uri(Path path) {
    return new org.apache.hadoop.fs.Path(of(path)).toUri().toASCIIString();
  }
}
