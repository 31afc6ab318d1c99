package dev.lockstep.merge;

import dev.lockstep.engine.Dialect;
import dev.lockstep.state.CursorValue;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The two columns in which an scd2 table keeps the period of each version.
 *
 * @param farFutureEnd the far-future time that marks a current version; null if current versions
 *     end in NULL
 */
public record ValidityColumns(String from, String to, @Nullable CursorValue farFutureEnd) {
  /** The columns of the scd2 tables that Lockstep creates. */
  public static final ValidityColumns DEFAULT = new ValidityColumns("valid_from", "valid_to", null);

  public List<String> names() {
    return List.of(from, to);
  }

  /** Returns an SQL condition that selects the current versions in a table with these columns. */
  String isCurrent(Dialect dialect, List<Column> columns) {
    String end = dialect.of("target", Columns.get(columns, to));
    return farFutureEnd == null
        ? end + " IS NULL"
        : "(%1$s IS NULL OR %1$s >= %2$s)".formatted(end, currentEnd(dialect));
  }

  /** The end that a new version gets, as SQL. */
  public String currentEnd(Dialect dialect) {
    return farFutureEnd == null ? "NULL" : dialect.cursorLiteral(farFutureEnd);
  }
}
