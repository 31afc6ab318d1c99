package dev.lockstep.connector;

import dev.lockstep.merge.Changes;
import dev.lockstep.types.Column;
import dev.lockstep.types.TableSchema;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * One table of a destination, with its state. Methods that change anything are called inside {@link
 * #commit}, with the lock held.
 */
public interface DestinationTable {
  /** How long a run waits for another's lock. */
  Duration LOCK_WAIT = Duration.ofSeconds(5);

  /** A text that is equal for two names of one table. */
  String place();

  /** Becomes the table's only writer until the destination closes, or throws as locked. */
  void lock();

  /** Empty if the table does not exist. */
  Optional<TableSchema> schema();

  /** A text that changes when the table is recreated; empty if none can tell. */
  String incarnation();

  /** What to put after FROM to read the table. */
  String relation();

  /**
   * Expressions over the table that together address a row within one commit.
   *
   * @param key the columns to fall back on, if the engine's own row address is not to be had
   */
  List<String> rowAddress(TableSchema schema, List<String> key);

  /** The remembered versions of deleted keys, laid out as {@link Tombstones} says. */
  Optional<String> tombstones();

  TableRecords records();

  HiddenTable hidden();

  /**
   * Runs the work, then commits its changes and the checkpoint that it returns, all or nothing. If
   * another writer got in its way the failure is transient, and the caller starts again.
   */
  Checkpoint commit(Supplier<Checkpoint> work);

  void create(List<Column> columns);

  /** Does nothing for an empty key. */
  void addPrimaryKey(List<String> key);

  void addColumn(Column column);

  /** Refuses by name if a view or an index is in the way. */
  void widenColumn(Column column);

  /** Writes classified rows. Fails unless exactly those rows were written. */
  void apply(Changes changes);

  void forgetTombstones();
}
