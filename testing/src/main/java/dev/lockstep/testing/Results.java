package dev.lockstep.testing;

import dev.lockstep.Difference;
import dev.lockstep.SyncResult;
import dev.lockstep.SyncResult.Event;
import dev.lockstep.SyncResult.Status;
import dev.lockstep.TableCheck;
import dev.lockstep.TableCheck.Verdict;
import dev.lockstep.state.CheckRecord;
import dev.lockstep.state.Counts;
import dev.lockstep.state.DifferenceCounts;
import dev.lockstep.state.DifferenceRecord;
import dev.lockstep.state.RunMessages;
import dev.lockstep.state.RunRecord;
import dev.lockstep.state.Uncompared;
import dev.lockstep.text.Message;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Made-up results, for the tests of what reports them. */
public final class Results {
  public static final String RUN_ID = "run-1";
  public static final Instant START = Instant.parse("2026-05-19T14:00:00Z");

  private Results() {}

  public static SyncResult run(Event event, String table, Counts counts) {
    return run(event, table, Status.OK, counts, List.of(), null);
  }

  public static SyncResult ended(Event event, String table, Status status, String error) {
    return run(event, table, status, Counts.NONE, List.of(), error);
  }

  public static SyncResult heal(String table, List<Difference> deleted) {
    return run(Event.HEAL, table, Status.OK, new Counts(0, 0, 0, 0, deleted.size()), deleted, null);
  }

  private static SyncResult run(
      Event event,
      String table,
      Status status,
      Counts counts,
      List<Difference> differences,
      @Nullable String error) {
    return new RunRecord(
        event,
        table,
        RUN_ID,
        START,
        status,
        "merge",
        counts,
        differences,
        null,
        null,
        0.5,
        new RunMessages(List.of(), error == null ? null : Message.of(error)));
  }

  public static TableCheck check(
      String table, Verdict verdict, DifferenceCounts differenceCounts, String... warnings) {
    return new CheckRecord(
        table,
        RUN_ID,
        START,
        verdict,
        1000,
        1000 + differenceCounts.orphans() - differenceCounts.missing(),
        differenceCounts,
        Uncompared.NONE,
        0,
        0,
        START.minusSeconds(3600),
        0.5,
        new RunMessages(Stream.of(warnings).map(Message::of).toList(), null),
        false);
  }

  public static TableCheck uncompared(String table, String error) {
    return new CheckRecord(
        table,
        RUN_ID,
        START,
        Verdict.ERROR,
        0,
        0,
        DifferenceCounts.NONE,
        Uncompared.NONE,
        0,
        0,
        null,
        0.5,
        new RunMessages(List.of(), Message.of(error)),
        false);
  }

  public static Difference orphan(String id) {
    return new DifferenceRecord(Difference.Kind.ORPHAN, false, Map.of("id", id), List.of());
  }

  public static DifferenceCounts orphans(List<Difference> samples) {
    return new DifferenceCounts(samples.size(), 0, 0, 0, 0, samples, Map.of());
  }
}
