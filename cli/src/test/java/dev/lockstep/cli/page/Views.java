package dev.lockstep.cli.page;

import dev.lockstep.CaptureStatus;
import dev.lockstep.Difference;
import dev.lockstep.SyncResult;
import dev.lockstep.SyncResult.Event;
import dev.lockstep.SyncResult.Status;
import dev.lockstep.TableCheck;
import dev.lockstep.TableCheck.Verdict;
import dev.lockstep.TableStatus;
import dev.lockstep.state.CheckRecord;
import dev.lockstep.state.Counts;
import dev.lockstep.state.DifferenceCounts;
import dev.lockstep.state.DifferenceRecord;
import dev.lockstep.state.RunMessages;
import dev.lockstep.state.RunRecord;
import dev.lockstep.state.Uncompared;
import dev.lockstep.testing.Results;
import dev.lockstep.text.Message;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** Made-up tables for the page. */
final class Views {
  static final Instant NOW = Results.START.plusSeconds(300);

  record Standing(
      @Override String table,
      @Override String strategy,
      @Override String cursor,
      @Override long loadedRows,
      @Override SyncResult lastRun,
      @Override Instant lastSync,
      @Override TableCheck lastCheck)
      implements TableStatus {
    @Override
    public CaptureStatus capture() {
      return null;
    }

    @Override
    public Duration maxLag() {
      return Duration.ofHours(26);
    }
  }

  private Views() {}

  static TableView checked(TableCheck check, SyncResult... runs) {
    return new TableView(check.table(), null, check, List.of(runs), List.of());
  }

  static TableView unchecked(String table, SyncResult... runs) {
    return new TableView(table, null, null, List.of(runs), List.of());
  }

  /** A table that has this text in every place where a user's text can be. */
  static TableView saying(String text) {
    Difference stale =
        new DifferenceRecord(Difference.Kind.STALE, false, Map.of(text, text), List.of(text));
    DifferenceCounts differenceCounts =
        new DifferenceCounts(0, 0, 1, 0, 0, List.of(stale), Map.of(text, 1L));
    TableCheck check = Results.check(text, Verdict.FAIL, differenceCounts, text);
    TableCheck past =
        new CheckRecord(
            text,
            "past",
            Results.START,
            Verdict.ERROR,
            0,
            0,
            DifferenceCounts.NONE,
            Uncompared.NONE,
            0,
            0,
            null,
            1,
            new RunMessages(List.of(), Message.of(text)),
            false);
    SyncResult failed =
        new RunRecord(
            Event.SYNC,
            text,
            text,
            Results.START,
            Status.FAILED,
            text,
            Counts.NONE,
            List.of(),
            text,
            null,
            1,
            new RunMessages(List.of(Message.of(text)), Message.of(text)));
    return new TableView(
        text,
        new Standing(text, text, text, 0, failed, null, null),
        check,
        List.of(failed, Results.heal(text, List.of(Results.orphan(text)))),
        List.of(past));
  }
}
