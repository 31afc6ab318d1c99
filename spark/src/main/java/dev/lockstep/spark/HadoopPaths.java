package dev.lockstep.spark;

import dev.lockstep.lake.storage.Storage;
import java.nio.file.Path;

/** Lockstep's paths as Hadoop spells them. */
final class HadoopPaths {
  private HadoopPaths() {}

  /** With a scheme, since the cluster's default file system need not be the local one. */
  static String of(Path path) {
    return Storage.isLocal(path) ? "file:" + path : path.toString();
  }

  static String uri(Path path) {
    return new org.apache.hadoop.fs.Path(of(path)).toUri().toASCIIString();
  }
}
