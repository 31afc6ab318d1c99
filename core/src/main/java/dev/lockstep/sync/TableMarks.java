package dev.lockstep.sync;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Row;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Changes;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a table as the one that its state describes. A table restored from an older copy lacks
 * the witness: one row as the last change wrote it.
 */
public record TableMarks(Engine engine, DestinationTable table) {
  /** Leads the name of a column whose value the state holds as a digest only. */
  private static final String DIGEST = TableSpec.RESERVED_PREFIX + "md5_";

  /**
   * The columns that describe a witness.
   *
   * @param finding those that an index may find it by
   * @param values others that must not have changed
   */
  public record Witness(List<Column> finding, List<Column> values) {
    static final Witness NONE = new Witness(List.of(), List.of());

    List<Column> columns() {
      return Stream.concat(finding.stream(), values.stream()).toList();
    }

    String label(Column column) {
      Kind kind = column.type().kind();
      // With no key, cursor or version, only plain numbers and times keep the search quick.
      boolean plain =
          finding.isEmpty()
              ? kind.isInteger() || kind.isMoment()
              : finding.contains(column) && !kind.hasLooseEquality();
      return plain ? column.name() : DIGEST + column.name();
    }
  }

  /** What has happened to the table since it was marked, if anything has. */
  public Optional<String> loss(TableState.@Nullable Mark mark, @Nullable TableSchema schema) {
    if (mark == null) {
      return Optional.empty();
    } else if (schema == null) {
      return Optional.of("was dropped");
    } else if (mark.incarnation().equals(TableState.Mark.ROLLED_BACK)) {
      return Optional.of("was rolled back");
    } else if (mark.filled() && !holds(mark.witness(), schema.columns())) {
      return Optional.of(
          table.hasRows(engine) ? "was rolled back or edited by another program" : "was emptied");
    } else if (!mark.incarnation().equals(table.incarnation())) {
      return Optional.of("was recreated");
    }
    return Optional.empty();
  }

  /** Marks the table by a row that the changes wrote; failing that, by any row. */
  public TableState.Mark after(Changes changes, Witness witness) {
    String written = Action.isAny(Action.INSERT, Action.UPDATE);
    return describe(changes.relation() + " WHERE " + written, witness)
        .filter(values -> holds(values, witness.columns()))
        .map(values -> new TableState.Mark(table.incarnation(), true, values))
        .orElseGet(() -> anyRow(witness));
  }

  public TableState.Mark anyRow(Witness witness) {
    Optional<Map<String, String>> values = describe(table.someRows(), witness);
    return new TableState.Mark(table.incarnation(), values.isPresent(), values.orElse(Map.of()));
  }

  private Optional<Map<String, String>> describe(String rows, Witness witness) {
    List<Column> columns = witness.columns();
    List<String> list =
        Sql.each(
            columns,
            column -> witness.label(column).startsWith(DIGEST) ? digest(column) : text(column));
    list.add("1");
    List<Row> found =
        engine.query("SELECT " + String.join(", ", list) + " FROM " + rows + " LIMIT 1");
    if (found.isEmpty()) {
      return Optional.empty();
    }
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      String value = found.get(0).textOrNull(i);
      if (value != null && value.indexOf('\0') < 0) {
        values.put(witness.label(columns.get(i)), value);
      }
    }
    return Optional.of(values);
  }

  private String text(Column column) {
    return engine.dialect().asText(engine.dialect().quote(column), column.type());
  }

  private String digest(Column column) {
    return engine.dialect().digest(text(column));
  }

  private boolean holds(Map<String, String> witness, List<Column> columns) {
    Dialect dialect = engine.dialect();
    List<String> conditions = new ArrayList<>();
    List<Column> known = new ArrayList<>();
    StringJoiner row = new StringJoiner(", ", "(SELECT ", ")");
    for (Map.Entry<String, String> value : witness.entrySet()) {
      boolean digested = value.getKey().startsWith(DIGEST);
      Optional<Column> column =
          Columns.find(columns, value.getKey().substring(digested ? DIGEST.length() : 0));
      if (column.isEmpty()) {
        return false;
      }
      String literal = dialect.literal(value.getValue());
      if (digested) {
        conditions.add(digest(column.get()) + " = " + literal);
      } else {
        String typed = dialect.fromText(literal, column.get().type());
        conditions.add(dialect.quote(column.get()) + " = " + typed);
        known.add(column.get());
        row.add(typed + " AS " + dialect.quote(column.get()));
      }
    }
    try {
      String rows = conditions.isEmpty() ? table.someRows() : table.rowsLike(row.toString(), known);
      return engine.exists(rows, Sql.all(conditions));
    } catch (LockstepException e) {
      // The column has another type now, which cannot hold the witness.
      if (e.kind() == LockstepException.Kind.REFUSED) {
        return false;
      }
      throw e;
    }
  }
}
