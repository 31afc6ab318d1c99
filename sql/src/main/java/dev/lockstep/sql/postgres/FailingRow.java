package dev.lockstep.sql.postgres;

import dev.lockstep.LockstepException;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.postgresql.util.ServerErrorMessage;

/** Parses the error detail "Failing row contains (1, a, b)." of a CHECK or NOT NULL violation. */
final class FailingRow {
  private static final Set<String> STATES = Set.of("23502", "23514");
  private static final String SEPARATOR = ", ";

  private FailingRow() {}

  /**
   * Returns the values by column name. The server does not quote them, so if a text contains ", ",
   * only the numbers, times and similar values at either end of the row can be identified.
   */
  static Map<String, String> values(LockstepException failure, String table, List<Column> columns) {
    List<String> parts = parts(PostgresFailures.serverMessage(failure.getCause()), table);
    int extra = parts.size() - columns.size();
    Map<String, String> values = new HashMap<>();
    if (extra >= 0) {
      for (int i = 0; i < columns.size() && (extra == 0 || isSimple(columns.get(i))); i++) {
        values.put(columns.get(i).name(), parts.get(i));
      }
      for (int i = columns.size() - 1; i >= 0 && isSimple(columns.get(i)); i--) {
        values.put(columns.get(i).name(), parts.get(i + extra));
      }
    }
    return values;
  }

  private static List<String> parts(@Nullable ServerErrorMessage error, String table) {
    if (error == null || !STATES.contains(error.getSQLState())) {
      return List.of();
    }
    // An error that names another table is about a partition of this one, unless it comes from a
    // trigger.
    boolean ownRow = error.getWhere() == null || table.equals(error.getTable());
    String detail = String.valueOf(error.getDetail());
    int start = detail.indexOf('(') + 1;
    int end = detail.lastIndexOf(')');
    // A user who may read only some columns gets "(names) = (values)".
    return ownRow && start > 0 && end >= start && !detail.contains(") = (")
        ? List.of(detail.substring(start, end).split(SEPARATOR, -1))
        : List.of();
  }

  /** Whether no value of the column can hold the separator. */
  private static boolean isSimple(Column column) {
    Kind kind = column.type().kind();
    return kind.isNumber() || kind.isDateOrTimestamp() || kind == Kind.BOOLEAN || kind == Kind.UUID;
  }
}
