package dev.lockstep.plan;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Engine;
import dev.lockstep.engine.Row;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.state.Checksum;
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
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Recognises a table as the one that its state describes. A table restored from an older copy lacks
 * the witness: one row as the last change wrote it.
 *
 * <p>A false alarm only makes a database be read again. Files that are read again could undo hand
 * edits or add rows twice, so for an inbox it takes more to prove a rollback.
 */
public record TableFingerprints(Engine engine, DestinationTable table) {
  /** Leads the name of a column whose value the state holds as a digest only. */
  private static final String DIGEST = TableSpec.RESERVED_PREFIX + "md5_";

  /**
   * The columns that describe a witness.
   *
   * @param lookup those that an index may find it by
   * @param values others that must not have changed
   * @param rows how many witnesses to describe
   */
  public record SampleColumns(List<Column> lookup, List<Column> values, int rows) {
    public static final SampleColumns NONE = new SampleColumns(List.of(), List.of(), 1);
    private static final int OF_AN_INBOX = 4;

    /** As many as a table needs. */
    public SampleColumns of(DestinationStatus status) {
      return status.usesLedger() ? new SampleColumns(lookup, values, OF_AN_INBOX) : this;
    }

    List<Column> columns() {
      return Stream.concat(lookup.stream(), values.stream()).toList();
    }

    String label(Column column) {
      Kind kind = column.type().kind();
      // With no key, cursor or version, only plain numbers and times keep the search quick.
      boolean plain =
          lookup.isEmpty()
              ? kind.isInteger() || kind.isDateOrTimestamp()
              : lookup.contains(column) && !kind.hasLooseEquality();
      return plain ? column.name() : DIGEST + column.name();
    }
  }

  /** What has happened to the table since it was marked, if anything has. */
  public Optional<String> invalidation(
      TableState.@Nullable Fingerprint fingerprint, @Nullable TableSchema schema) {
    return invalidation(fingerprint, schema, () -> true);
  }

  /** The same for a table that is fed by an inbox. */
  Optional<String> invalidationOfInbox(TableState state, @Nullable TableSchema schema) {
    return invalidation(
        state.fingerprint(), schema, () -> wasRolledBack(state, requireNonNull(schema).columns()));
  }

  /** Tells a rollback from an edit of the first witness. It reads the whole table. */
  private boolean wasRolledBack(TableState state, List<Column> columns) {
    TableState.Fingerprint fingerprint = requireNonNull(state.fingerprint());
    Checksum checksum = state.checksum();
    Checksum.Sum now =
        new RowHashes(engine, table, checksum == null ? List.of() : checksum.columns()).ofTable();
    if (now.rows() == 0 || !Columns.names(columns).containsAll(state.columns())) {
      return true;
    } else if (checksum != null && now.equals(checksum.sum())) {
      return false;
    }
    return fingerprint.earlier().contains(now.hashes())
        || ((state.rows() == null || now.rows() < state.rows())
            && fingerprint.others().stream().noneMatch(witness -> hasSampleRow(witness, columns)));
  }

  private Optional<String> invalidation(
      TableState.@Nullable Fingerprint fingerprint,
      @Nullable TableSchema schema,
      BooleanSupplier confirmed) {
    if (fingerprint == null) {
      return Optional.empty();
    } else if (schema == null) {
      return Optional.of("was dropped");
    } else if (fingerprint.tableId().equals(TableState.Fingerprint.ROLLED_BACK)) {
      return Optional.of("was rolled back");
    } else if (fingerprint.hasRows()
        && !hasSampleRow(fingerprint.sampleRow(), schema.columns())
        && confirmed.getAsBoolean()) {
      return Optional.of(
          table.hasRows(engine) ? "was rolled back or edited by another program" : "was emptied");
    } else if (!fingerprint.tableId().equals(table.tableId())) {
      return Optional.of("was recreated");
    }
    return Optional.empty();
  }

  /** Marks the table by a row that the changes wrote; failing that, by any row. */
  public TableState.Fingerprint after(ClassifiedRows changes, SampleColumns sample) {
    String written = Action.isAny(Action.INSERT, Action.UPDATE);
    List<Map<String, String>> rows = describe(changes.relation() + " WHERE " + written, sample);
    return !rows.isEmpty() && hasSampleRow(rows.get(0), sample.columns())
        ? fingerprint(rows)
        : anyRow(sample);
  }

  public TableState.Fingerprint anyRow(SampleColumns sample) {
    return fingerprint(describe(table.someRows(), sample));
  }

  private TableState.Fingerprint fingerprint(List<Map<String, String>> rows) {
    return rows.isEmpty()
        ? new TableState.Fingerprint(table.tableId(), false, Map.of())
        : new TableState.Fingerprint(
            table.tableId(), true, rows.get(0), rows.subList(1, rows.size()), List.of());
  }

  private List<Map<String, String>> describe(String rows, SampleColumns sample) {
    List<Column> columns = sample.columns();
    List<String> list =
        Sql.each(
            columns,
            column -> sample.label(column).startsWith(DIGEST) ? digest(column) : text(column));
    list.add("1");
    String query =
        "SELECT %s FROM %s LIMIT %s".formatted(String.join(", ", list), rows, sample.rows());
    return engine.query(query).stream().map(row -> values(row, sample)).toList();
  }

  private static Map<String, String> values(Row row, SampleColumns sample) {
    List<Column> columns = sample.columns();
    Map<String, String> values = new LinkedHashMap<>();
    for (int i = 0; i < columns.size(); i++) {
      String value = row.textOrNull(i);
      if (value != null && value.indexOf('\0') < 0) {
        values.put(sample.label(columns.get(i)), value);
      }
    }
    return values;
  }

  private String text(Column column) {
    return engine.dialect().asText(engine.dialect().quote(column), column.type());
  }

  private String digest(Column column) {
    return engine.dialect().digest(text(column));
  }

  private boolean hasSampleRow(Map<String, String> witness, List<Column> columns) {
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
      String rows =
          conditions.isEmpty() ? table.someRows() : table.rowsMatching(row.toString(), known);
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
