package dev.lockstep.command.check.compare;

import static java.util.Objects.requireNonNull;

import dev.lockstep.plan.Cursor;
import dev.lockstep.plan.Scope;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.read.CursorRange;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.CursorValue;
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
 * The conditions that limit a check's first pass, in the source's SQL and in the destination's.
 *
 * @param staged the conditions that are applied to the source's rows after they are staged
 * @param chosen whether the user asked for less than the whole table
 */
record CheckFilters(List<String> source, List<String> stored, List<String> staged, boolean chosen) {
  static CheckFilters of(TableContext context, TableMapping mapping, @Nullable Duration window) {
    Scope scope = Scope.of(mapping, context.spec().options(), context.engine().dialect());
    List<String> source = new ArrayList<>(scope.source());
    List<String> stored = new ArrayList<>(scope.stored());
    Cursor cursor = mapping.cursor();
    if (window != null
        && (cursor == null || cursor.kind() == Kind.DECIMAL || !isCopied(mapping, cursor))) {
      context
          .recorder()
          .warn(
              "The window needs a date or time cursor that is copied to the destination,"
                  + " so all rows are compared.");
    } else if (window != null && mapping.key().isEmpty() && cursorMayBeConverted(mapping)) {
      context
          .recorder()
          .warn(
              "Without a key, the window needs a cursor that is stored without"
                  + " conversion, so all rows are compared.");
    } else if (window != null) {
      Cursor timed = requireNonNull(cursor);
      OffsetDateTime now = context.source().now();
      LocalDateTime end =
          (timed.kind() == Kind.TIMESTAMPTZ ? now.withOffsetSameInstant(ZoneOffset.UTC) : now)
              .toLocalDateTime();
      CursorValue start = new CursorValue.Temporal(timed.kind(), end.minus(window));
      source.add(timed.fromOrNull(start));
      stored.add(storedFrom(context, mapping, start));
    }
    boolean chosen = !stored.isEmpty();
    CursorValue initial = CursorRange.start(mapping, null);
    if (initial != null) {
      source.add(requireNonNull(cursor).fromOrNull(initial));
      // With a key, older stored rows stay in, and the lookup by key shows whether they are
      // orphans.
      if (mapping.key().isEmpty()) {
        stored.add(storedFrom(context, mapping, initial));
      }
    }
    return new CheckFilters(source, stored, scope.staged(), chosen);
  }

  /**
   * Whether conversion may change the cursor's value. The two sides could then disagree on whether
   * a row is in the window, and only a lookup by key could correct that.
   */
  private static boolean cursorMayBeConverted(TableMapping mapping) {
    return mapping.rules().toleratesBadValues()
        || mapping.storedCursor().stream()
            .anyMatch(column -> column.type().kind() != mapping.sourceOf(column).type().kind());
  }

  private static boolean isCopied(TableMapping mapping, Cursor cursor) {
    return mapping.storedCursor().size() == cursor.columns().size();
  }

  private static String storedFrom(TableContext context, TableMapping mapping, CursorValue start) {
    return Cursor.of(context.engine().dialect(), mapping.storedCursor())
        .in("target")
        .fromOrNull(start);
  }

  CheckFilters and(String sourceCondition) {
    return new CheckFilters(
        Stream.concat(source.stream(), Stream.of(sourceCondition)).toList(),
        stored,
        staged,
        chosen);
  }
}
