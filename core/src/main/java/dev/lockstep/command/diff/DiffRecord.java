package dev.lockstep.command.diff;

import dev.lockstep.SyncResult;
import dev.lockstep.TableDiff;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One table's result.
 *
 * @param run the table's name, time, warnings and error
 */
record DiffRecord(
    SyncResult run,
    @Override Verdict verdict,
    @Override List<String> key,
    @Override Side source,
    @Override Side destination,
    @Override long different,
    @Override Map<String, Long> columns,
    @Override Map<String, Long> unconvertible,
    @Override List<TableDiff.Row> rows)
    implements TableDiff {
  record SideRecord(
      @Override long rows,
      @Override long unmatchedRows,
      @Override List<String> unmatchedColumns,
      @Override long repeatedKeys,
      @Override long nullKeys)
      implements Side {}

  record RowRecord(
      @Override Map<String, @Nullable String> key,
      @Override @Nullable Map<String, @Nullable String> source,
      @Override @Nullable Map<String, @Nullable String> destination)
      implements TableDiff.Row {}

  /** The result of a table of which no row was compared. */
  static DiffRecord uncompared(SyncResult run, Verdict verdict) {
    Side none = new SideRecord(0, 0, List.of(), 0, 0);
    return new DiffRecord(run, verdict, List.of(), none, none, 0, Map.of(), Map.of(), List.of());
  }

  @Override
  public String table() {
    return run.table();
  }

  @Override
  public List<String> warnings() {
    return run.warnings();
  }

  @Override
  public @Nullable String error() {
    return run.error();
  }

  @Override
  public boolean locked() {
    return run.status() == SyncResult.Status.LOCKED;
  }

  @Override
  public double seconds() {
    return run.seconds();
  }
}
