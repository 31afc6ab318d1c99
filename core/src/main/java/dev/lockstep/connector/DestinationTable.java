package dev.lockstep.connector;

import dev.lockstep.merge.Changes;
import dev.lockstep.merge.Tombstones;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.types.Column;
import dev.lockstep.types.TableSchema;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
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

  /** Learns which of a pipeline's tables it is, before anything else is asked of it. */
  default void admit(TableSpec spec) {}

  /** Becomes the table's only writer until the destination closes, or throws as locked. */
  void lock();

  /** Returns once no crash can take back what has been committed. Most commits see to that. */
  default void awaitDurable() {}

  /** Empty if the table does not exist. */
  Optional<TableSchema> schema();

  /** A text that changes when the table is recreated; empty if none can tell. */
  String incarnation();

  /** What to put after FROM to read the table. */
  String relation();

  /** Whether a relation of some engine is this very table. */
  default boolean is(String relation, Engine engine) {
    return false;
  }

  /** Whether a file or a folder lies among the table's own. */
  default boolean holds(Path path) {
    return false;
  }

  /**
   * Like {@link #relation}, but it may leave out rows that differ in these columns from every row
   * of another relation.
   */
  default String rowsLike(String others, List<Column> columns) {
    return relation();
  }

  /** Like {@link #relation}, but it may leave out all rows save one. */
  default String someRows() {
    return relation();
  }

  /** Whether the table, which must exist, holds a row. */
  default boolean hasRows(Engine engine) {
    return engine.exists(someRows(), "1 = 1");
  }

  /**
   * The columns that together address a row within one commit. Where there are none, it is one
   * expression over {@code target} in parentheses: a digest, which identical rows share.
   *
   * @param key the columns to fall back on, if the engine's own row address is not to be had
   */
  List<String> rowAddress(TableSchema schema, List<String> key);

  /** The remembered versions of deleted keys, laid out as {@link Tombstones} says. */
  Optional<String> tombstones();

  TableRecords records();

  HiddenTable hidden();

  /** What other programs have written, counted in a unit such as "row". */
  record ForeignWrites(long count, String unit) {}

  /** Writes since Lockstep's last commit that were not its own, as far as the engine can tell. */
  default Optional<ForeignWrites> foreignWrites() {
    return Optional.empty();
  }

  /** Empty if the table keeps no past versions. */
  default Optional<Snapshots> snapshots() {
    return Optional.empty();
  }

  /** Announces a run's writes before its source is read; refuses a table that cannot take them. */
  default void arrange(Arrangement wanted, Consumer<String> warnings) {
    if (!wanted.partitionBy().isEmpty()) {
      warnings.accept("partition_by is ignored: only Parquet, Iceberg and Delta tables use it.");
    }
  }

  /** Takes the lock and tidies the table's files, if it has any, without changing its rows. */
  default Upkeep maintain(Optional<Duration> retain, Consumer<String> warnings) {
    return Upkeep.NONE;
  }

  /**
   * Runs the work, then commits its changes and the checkpoint that it returns, all or nothing. If
   * another writer got in its way the failure is transient, and the caller starts again.
   */
  Checkpoint commit(Supplier<Checkpoint> work);

  /**
   * Runs work that adds, widens and drops columns, which commits by itself or with the next commit.
   */
  default void changeSchema(Supplier<Checkpoint> work) {
    if (changesSchemaWithRows()) {
      Checkpoint unused = work.get();
    } else {
      commit(work);
    }
  }

  /** Whether a schema change waits for the rows, so that they land as one commit. */
  default boolean changesSchemaWithRows() {
    return false;
  }

  void create(List<Column> columns);

  /** Does nothing for an empty key. */
  void addPrimaryKey(List<String> key);

  void addColumn(Column column);

  /** Refuses by name if a view or an index is in the way. */
  void widenColumn(Column column);

  /** Refuses by name if something depends on the column. */
  void dropColumn(Column column);

  /** Writes classified rows. Fails unless exactly those rows were written. */
  void apply(Changes changes);

  /** The statements that {@link #apply} would run; none if it writes files. */
  default List<String> statements(Changes changes) {
    return List.of();
  }

  void forgetTombstones();
}
