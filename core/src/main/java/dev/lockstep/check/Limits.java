package dev.lockstep.check;

import static java.util.Objects.requireNonNull;

import dev.lockstep.state.CursorValue;
import dev.lockstep.sync.Cursor;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.Plan;
import dev.lockstep.sync.Scope;
import dev.lockstep.sync.Window;
import dev.lockstep.types.Kind;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The conditions that narrow a first look, each side's in its own SQL.
 *
 * @param staged those that the source leaves to be applied to its rows once they are read
 * @param chosen whether the user asked for less than the whole table
 */
record Limits(List<String> source, List<String> stored, List<String> staged, boolean chosen) {
  static Limits of(Job job, Plan plan, @Nullable Duration window) {
    Scope scope = Scope.of(plan, job.spec().options(), job.engine().dialect());
    List<String> source = new ArrayList<>(scope.source());
    List<String> stored = new ArrayList<>(scope.stored());
    Cursor cursor = plan.cursor();
    if (window != null
        && (cursor == null || cursor.kind() == Kind.DECIMAL || !isCopied(plan, cursor))) {
      job.report()
          .warn(
              "The window needs a cursor that is a time and is copied, so all rows are compared.");
    } else if (window != null && plan.key().isEmpty() && mayBeRespelled(plan)) {
      job.report()
          .warn(
              "Without a key, the window needs a cursor that is stored as it is, so all rows are compared.");
    } else if (window != null) {
      Cursor timed = requireNonNull(cursor);
      OffsetDateTime now = job.source().now();
      LocalDateTime end =
          (timed.kind() == Kind.TIMESTAMPTZ ? now.withOffsetSameInstant(ZoneOffset.UTC) : now)
              .toLocalDateTime();
      CursorValue start = new CursorValue.Moment(timed.kind(), end.minus(window));
      source.add(timed.fromOrNull(start));
      stored.add(storedFrom(job, plan, start));
    }
    boolean chosen = !stored.isEmpty();
    CursorValue initial = Window.start(plan, null);
    if (initial != null) {
      source.add(requireNonNull(cursor).fromOrNull(initial));
      // An older row with a key is left to the second look, which tells whether it is an orphan.
      if (plan.key().isEmpty()) {
        stored.add(storedFrom(job, plan, initial));
      }
    }
    return new Limits(source, stored, scope.staged(), chosen);
  }

  /**
   * The sides could then disagree on a row's age, and no second look by key would put that right.
   */
  private static boolean mayBeRespelled(Plan plan) {
    return plan.rules().screens()
        || plan.storedCursor().stream()
            .anyMatch(column -> column.type().kind() != plan.sourceOf(column).type().kind());
  }

  private static boolean isCopied(Plan plan, Cursor cursor) {
    return plan.storedCursor().size() == cursor.columns().size();
  }

  private static String storedFrom(Job job, Plan plan, CursorValue start) {
    return Cursor.of(job.engine().dialect(), plan.storedCursor()).fromOrNull(start);
  }

  Limits and(String sourceCondition) {
    return new Limits(
        Stream.concat(source.stream(), Stream.of(sourceCondition)).toList(),
        stored,
        staged,
        chosen);
  }
}
