package dev.lockstep.spark;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.table.ExternalEngineTable;
import dev.lockstep.text.Digest;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;

/**
 * The folder for one session's temporary files, in storage that all executors can reach. Not
 * thread-safe.
 */
final class SparkScratchFolder {
  /**
   * A run that holds no lock may still be using its folder, which is therefore deleted only at this
   * age.
   */
  private static final Duration MAX_READER_AGE = Duration.ofDays(7);

  private static final String WRITER = "writer";

  private final SparkSession spark;
  private final String chosen;
  private final List<Path> created = new ArrayList<>();
  private @Nullable Path parent;
  private @Nullable Path own;
  private String role = "reader";
  private int folders;

  SparkScratchFolder(SparkSession spark, String chosen) {
    this.spark = spark;
    this.chosen = chosen;
  }

  Configuration hadoop() {
    return spark.sessionState().newHadoopConf();
  }

  /**
   * Chooses the folder from the first table that the session opens. A later table is that table's
   * quarantine, and shares the folder.
   */
  void register(ExternalEngineTable table) {
    if (parent == null) {
      parent =
          chosen.isEmpty()
              ? new Path(HadoopPaths.of(table.side()), "spark")
              : new Path(chosen, Digest.of(table.table().location()));
    }
  }

  /** Deletes the folders of killed runs. Call it once this run holds the table's lock. */
  void locked() {
    if (role.equals(WRITER)) {
      return;
    }
    role = WRITER;
    long expired = System.currentTimeMillis() - MAX_READER_AGE.toMillis();
    onDisk(
        files -> {
          for (FileStatus other :
              files.exists(parent) ? files.listStatus(parent) : new FileStatus[0]) {
            String[] name = other.getPath().getName().split("-");
            boolean isScratch = name.length == 3 && name[1].matches("\\d{1,18}");
            if (isScratch && (name[0].equals(WRITER) || Long.parseLong(name[1]) < expired)) {
              files.delete(other.getPath(), true);
            }
          }
        });
  }

  /** Returns the path of a new subfolder, without creating it. */
  String next() {
    if (own == null) {
      onDisk(
          files -> {
            Path above = files.makeQualified(parent);
            own =
                new Path(
                    above,
                    role
                        + "-"
                        + System.currentTimeMillis()
                        + "-"
                        + Digest.of(UUID.randomUUID().toString()));
            for (; !above.isRoot() && !files.exists(above); above = above.getParent()) {
              created.add(above);
            }
          });
    }
    return own + "/" + ++folders;
  }

  /**
   * Also deletes the empty parent folders that it created, so that a read-only command does not
   * create the destination.
   */
  void delete() {
    if (own != null) {
      try {
        onDisk(
            files -> {
              files.delete(own, true);
              for (Path folder : created) {
                if (files.listStatus(folder).length == 0) {
                  files.delete(folder, false);
                }
              }
            });
      } catch (LockstepException ignored) {
        // A later run deletes it.
      }
    }
  }

  private interface Work {
    void with(FileSystem files) throws IOException;
  }

  private void onDisk(Work work) {
    try {
      work.with(requireNonNull(parent).getFileSystem(hadoop()));
    } catch (IOException e) {
      throw new LockstepException(
          LockstepException.Kind.FAILED,
          "Spark cannot use %s for its scratch files (%s). Give Hadoop access to it, or set spark.lockstep.scratch."
              .formatted(parent, e.getMessage()),
          e);
    }
  }
}
