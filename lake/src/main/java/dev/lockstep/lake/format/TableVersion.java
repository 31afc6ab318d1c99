package dev.lockstep.lake.format;

import dev.lockstep.connector.DestinationTable;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A table as it was at one moment. Immutable, but read lazily and not thread-safe. */
public interface TableVersion {
  /** The name of the folder, in a table's and beside it, that holds Lockstep's own files. */
  String OWN_FOLDER = "_lockstep";

  boolean exists();

  /** As {@link DestinationTable#incarnation}. */
  String incarnation();

  /** The folder that the table names as its own, which need not be its {@link Warehouse#folder}. */
  default Optional<Path> location() {
    return Optional.empty();
  }

  /**
   * The folder whose {@link #OWN_FOLDER} holds the files that the state names, if not the usual.
   */
  default Optional<Path> stateLocation() {
    return location();
  }

  /** What Lockstep's last commit was given to store. */
  Optional<String> state();

  /** How a user discards that state. */
  String stateRemedy();

  /** Whether the table has been put back to before Lockstep's last commit. */
  default boolean isRolledBack() {
    return false;
  }

  /** In a format that keeps no past, the data files that are newer than Lockstep's last commit. */
  default List<Path> newerFiles() {
    return List.of();
  }

  /** Refuses by name what cannot be read exactly. */
  Shape shape();

  /** Refuses by name what cannot be read exactly. */
  List<TableFile> files();

  /** Warnings about how it is read. */
  default List<String> notes() {
    return List.of();
  }

  /** Refuses by name a feature that a writer would have to honour, and Lockstep cannot. */
  void requireWritable();

  /** Starts the commit that follows this version. */
  Draft draft(Leftovers leftovers);

  /** Empty if the format keeps no past. */
  default Optional<Timeline> timeline() {
    return Optional.empty();
  }
}
