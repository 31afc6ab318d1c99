package dev.lockstep.sql.sqlserver;

import dev.lockstep.connector.capture.CaptureSetup;
import dev.lockstep.connector.capture.CapturedTable;
import dev.lockstep.connector.capture.ChangeLog;
import dev.lockstep.connector.capture.ChangedRows;
import dev.lockstep.connector.capture.Changes;
import dev.lockstep.engine.Row;
import dev.lockstep.sql.capture.IdleTables;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Reads the changed keys from SQL Server's Change Tracking. The server discards old changes by its
 * own retention period, so nothing has to be released. Nothing is dropped either, because other
 * programs may read the same changes. Not thread-safe.
 */
record ChangeTracking(SqlServerEngine engine, boolean readOnly) implements ChangeLog {

  private record Result(
      @Override ChangedRows rows, @Override Optional<Json> position, SqlServerEngine engine)
      implements Changes {
    @Override
    public void close() {
      engine.endSnapshot();
    }
  }

  @Override
  public CaptureSetup inspect(CapturedTable table) {
    return TrackingSetup.of(engine, table).inspect();
  }

  @Override
  public void setUp(CapturedTable table, Listener listener) {
    TrackingSetup setup = TrackingSetup.of(engine, table);
    if (setup.whyNoKeys().isPresent()) {
      setup.inspect().warnings().forEach(listener::warn);
    } else {
      prepare(setup, listener);
    }
  }

  /** Returns whether the table is tracked now. */
  private boolean prepare(TrackingSetup setup, Listener listener) {
    setup.requireNoProblem();
    if (setup.isTracked()) {
      return true;
    } else if (!readOnly) {
      setup.enable(listener);
    }
    return !readOnly;
  }

  @Override
  public Changes read(CapturedTable table, @Nullable Json since, Listener listener) {
    TrackingSetup setup = TrackingSetup.of(engine, table);
    Optional<String> whyNoKeys = setup.whyNoKeys();
    if (whyNoKeys.isPresent() || !prepare(setup, listener)) {
      String reason =
          whyNoKeys.orElse(since == null ? null : "Change Tracking was turned off for it.");
      return new Result(new ChangedRows.Unknown(reason), Optional.empty(), engine);
    }
    engine.beginSnapshot();
    try {
      TrackingPosition now = TrackingPosition.read(engine, setup);
      if (since == null) {
        return new Result(new ChangedRows.Unknown(null), Optional.of(now.toJson()), engine);
      }
      TrackingPosition saved = TrackingPosition.of(since);
      ChangedRows rows =
          gap(setup, saved, now)
              .<ChangedRows>map(ChangedRows.Unknown::new)
              .orElseGet(() -> keys(table, saved));
      boolean keepsPosition =
          rows instanceof ChangedRows.None
              && (now.version() == saved.version()
                  || now.time().isBefore(saved.time().plus(IdleTables.MAX_AGE)));
      return new Result(rows, Optional.of(keepsPosition ? since : now.toJson()), engine);
    } catch (RuntimeException e) {
      Changes failed = new Result(new ChangedRows.None(), Optional.empty(), engine);
      try (failed) {
        throw e;
      }
    }
  }

  /** Returns why the tracked changes since a position may not be all the table's changes. */
  private Optional<String> gap(TrackingSetup setup, TrackingPosition saved, TrackingPosition now) {
    if (now.version() < saved.version()) {
      throw Errors.refused(
          "The source is older than the one that last wrote this table: its change version is %s, and was %s. It was restored, or Change Tracking was turned off and on. If its data is right, run \"lockstep state reset\" for this table.",
          now.version(), saved.version());
    } else if (!now.fingerprint().equals(saved.fingerprint())) {
      return Optional.of("it was recreated, its columns changed, or the database was restored.");
    } else if (now.began() != saved.began() || mayHaveBegunAgain(setup.table(), saved, now)) {
      return Optional.of("it may have been truncated, or not tracked for a while.");
    }
    Row oldest =
        engine.query("SELECT CHANGE_TRACKING_MIN_VALID_VERSION(" + setup.id() + ")").get(0);
    return oldest.textOrNull(0) == null || oldest.number(0) > saved.version()
        ? Optional.of(
            "the source has discarded changes since the last sync. Sync more often, or raise CHANGE_RETENTION.")
        : Optional.empty();
  }

  /**
   * If tracking began at the saved version, it can begin again at the same version, which then
   * looks valid. Turning it off and on alters the table. After a TRUNCATE, every row is tracked.
   */
  private boolean mayHaveBegunAgain(
      CapturedTable table, TrackingPosition saved, TrackingPosition now) {
    if (saved.version() > saved.began()) {
      return false;
    }
    List<String> primaryKey = Sql.each(table.schema().primaryKey(), engine.dialect()::quote);
    String isTracked =
        engine
            .dialect()
            .isRowOf(
                primaryKey,
                "SELECT " + String.join(", ", primaryKey) + " FROM " + changes(table, saved));
    return !now.altered().equals(saved.altered())
        || (saved.hasRows()
            && !engine.exists(table.relation() + " AS source", "NOT (" + isTracked + ")"));
  }

  private ChangedRows keys(CapturedTable table, TrackingPosition saved) {
    String changes = changes(table, saved);
    long count = engine.count("SELECT count_big(*) FROM " + changes);
    if (count == 0) {
      return new ChangedRows.None();
    } else if (count > table.maxKeys()) {
      return new ChangedRows.TooMany();
    }
    List<String> key = Sql.each(table.key(), engine.dialect()::quote);
    String keys = "SELECT " + String.join(", ", key) + " FROM " + changes;
    // The server gives one row for keys that its collation finds equal, such as abc and ABC.
    boolean hidesSpellings = table.key().stream().anyMatch(part -> part.type().kind() == Kind.TEXT);
    return new ChangedRows.Keys(
        List.of(
                new ChangedRows.KeyBatch(
                    "(" + keys + ")",
                    engine.dialect().isRowOf(key, keys),
                    hidesSpellings ? "(" + keys + " WHERE SYS_CHANGE_OPERATION <> 'I')" : null))
            .iterator());
  }

  private static String changes(CapturedTable table, TrackingPosition since) {
    return "CHANGETABLE(CHANGES %s, %s) AS tracked".formatted(table.relation(), since.version());
  }
}
