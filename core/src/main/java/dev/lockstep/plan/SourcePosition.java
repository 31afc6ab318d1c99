package dev.lockstep.plan;

import dev.lockstep.run.TableContext;
import dev.lockstep.state.LastRead;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Json;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How far the source's history had got when a read ended. It is saved with the rows, so that a
 * later run can tell a lagging replica or a restored backup from the source that it knew.
 *
 * @param json null if the source cannot tell
 */
public record SourcePosition(@Nullable String json) {
  /** Asks the source. Call it after the read, and outside the commit. */
  public static SourcePosition of(TableContext context) {
    return new SourcePosition(
        context.source().position(context.spec().sourceTable()).map(Json::toString).orElse(null));
  }

  /** What the source is, if it lacks changes that it had at the saved position. */
  static Optional<String> lag(TableContext context, TableState state) {
    String saved = state.lastRead().position();
    if (saved == null || !context.source().identity().equals(state.source())) {
      return Optional.empty();
    }
    return TableState.parseOrReportDamage(
        () -> context.source().describeLag(context.spec().sourceTable(), Json.parse(saved)),
        "Run \"lockstep state reset\" for this table");
  }

  /** A run that writes nothing leaves the saved position, so that its state stays as it is. */
  public LastRead after(LastRead before, boolean wroteRows) {
    return wroteRows || before.position() == null ? before.withPosition(json) : before;
  }
}
