package dev.lockstep.plan;

import dev.lockstep.run.TableContext;
import dev.lockstep.state.LastRead;
import dev.lockstep.state.StateFormat;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Json;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The source's position in its own change history when a read ended. It is committed with the rows,
 * so that a later run can detect a lagging replica or a restored backup.
 *
 * @param json null if the source has no such position
 */
public record SourcePosition(@Nullable String json) {
  /** Asks the source. Call it after the read, and outside the commit. */
  public static SourcePosition of(TableContext context) {
    return new SourcePosition(
        context.source().position(context.spec().sourceTable()).map(Json::toString).orElse(null));
  }

  /** Describes the source if it is behind the saved position. */
  static Optional<String> lag(TableContext context, TableState state) {
    String saved = state.lastRead().position();
    if (saved == null || !context.source().identity().equals(state.source())) {
      return Optional.empty();
    }
    return StateFormat.parseOrReportDamage(
        () -> context.source().describeLag(context.spec().sourceTable(), Json.parse(saved)),
        "Run \"lockstep state reset\" for this table");
  }

  /**
   * Adds this position to the last read. A run that wrote no rows keeps the saved position, so that
   * its state does not change.
   */
  public LastRead after(LastRead before, boolean wroteRows) {
    return wroteRows || before.position() == null ? before.withPosition(json) : before;
  }
}
