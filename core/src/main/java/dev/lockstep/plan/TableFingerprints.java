package dev.lockstep.plan;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.Row;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.state.Checksum;
import dev.lockstep.state.Fingerprint;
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
 * Detects that a table was dropped, recreated, emptied or restored since its state was saved. The
 * state holds a fingerprint: the table's id, and one sample row as the last change wrote it. A
 * table restored from an older copy lacks that row, or has a row that the last change deleted.
 *
 * <p>With a database source, a false alarm only causes a complete read. Reading files again could
 * undo manual edits or insert rows twice, so an inbox table needs more evidence of a rollback.
 */
public record TableFingerprints(MergeEngine engine, DestinationTable table) {
  /** Prefixes the name of a column whose value is saved only as a digest. */
  private static final String DIGEST = TableSpec.RESERVED_PREFIX + "md5_";

  /** Prefixes the name of a column that must be NULL. */
  private static final String UNSET = TableSpec.RESERVED_PREFIX + "null_";

  /**
   * The columns that are saved for a sample row.
   *
   * @param lookup the columns by which an index may find the row
   * @param values other columns that must be unchanged
   * @param rows how many sample rows to save
   */
  public record SampleColumns(List<Column> lookup, List<Column> values, int rows) {
    public static final SampleColumns NONE = new SampleColumns(List.of(), List.of(), 1);
    private static final int INBOX_ROWS = 4;

    /**
     * Returns a copy with as many sample rows as the table needs, which is several for an inbox.
     */
    public SampleColumns of(DestinationStatus status) {
      return status.usesLedger() ? new SampleColumns(lookup, values, INBOX_ROWS) : this;
    }

    List<Column> columns() {
      return Stream.concat(lookup.stream(), values.stream()).toList();
    }

    String label(Column column) {
      Kind kind = column.type().kind();
      // Other values are saved as digests. With no lookup column, integers and times stay plain, to
      // keep the search quick.
      boolean plain =
          lookup.isEmpty()
              ? kind.isInteger() || kind.isDateOrTimestamp()
              : lookup.contains(column) && !kind.hasLooseEquality();
      return plain ? column.name() : DIGEST + column.name();
    }
  }

  /**
   * Returns why the table no longer matches the fingerprint, such as "was dropped", or empty if it
   * matches.
   */
  public Optional<String> invalidation(
      @Nullable Fingerprint fingerprint, @Nullable TableSchema schema) {
    return invalidation(fingerprint, schema, () -> true);
  }

  /**
   * Like {@link #invalidation}, but a missing sample row counts only if a rollback is confirmed.
   */
  Optional<String> invalidationOfInbox(TableState state, @Nullable TableSchema schema) {
    return invalidation(
        state.fingerprint(), schema, () -> wasRolledBack(state, requireNonNull(schema).columns()));
  }

  /** Distinguishes a rollback from an edit of the first sample row. This reads the whole table. */
  private boolean wasRolledBack(TableState state, List<Column> columns) {
    Fingerprint fingerprint = requireNonNull(state.fingerprint());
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
            && fingerprint.others().stream()
                .noneMatch(sampleRow -> hasSampleRow(sampleRow, columns)));
  }

  private Optional<String> invalidation(
      @Nullable Fingerprint fingerprint, @Nullable TableSchema schema, BooleanSupplier confirmed) {
    if (fingerprint == null) {
      return Optional.empty();
    } else if (schema == null) {
      return Optional.of("was dropped");
    } else if (fingerprint.tableId().equals(Fingerprint.ROLLED_BACK)) {
      return Optional.of("was rolled back");
    } else if (fingerprint.hasRows()
        && !hasSampleRow(fingerprint.sampleRow(), schema.columns())
        && confirmed.getAsBoolean()) {
      return Optional.of(
          table.hasRows(engine) ? "was rolled back or edited by another program" : "was emptied");
    } else if (!fingerprint.deletedRow().isEmpty()
        && hasSampleRow(fingerprint.deletedRow(), schema.columns())
        && confirmed.getAsBoolean()) {
      return Optional.of("was rolled back or edited by another program");
    } else if (!fingerprint.tableId().equals(table.tableId())) {
      return Optional.of("was recreated");
    }
    return Optional.empty();
  }

  /** Takes a fingerprint from rows that the changes wrote, or from any rows if there are none. */
  public Fingerprint after(ClassifiedRows changes, SampleColumns sample) {
    String written = Action.isAny(Action.INSERT, Action.UPDATE);
    List<Map<String, String>> rows = describe(changes.relation() + " WHERE " + written, sample);
    return !rows.isEmpty() && hasSampleRow(rows.get(0), sample.columns())
        ? fingerprint(rows)
        : anyRow(sample);
  }

  /**
   * Like {@link #after(ClassifiedRows, SampleColumns)}, for a table that matched a fingerprint
   * until these changes. If they only deleted, every row that is left is in the older copies too.
   * So this keeps the earlier sample row if it can, and adds one deleted key.
   */
  public Fingerprint after(ClassifiedRows changes, SampleColumns sample, Fingerprint before) {
    MergeRules rules = changes.rules();
    if (changes.count(Action.INSERT, Action.UPDATE, Action.BACKFILL) > 0
        || changes.count(Action.ABSENT) == 0
        || !rules.hasUniqueKey()) {
      return after(changes, sample);
    }
    List<Column> columns = changes.target().schema().columns();
    Map<String, String> deleted =
        describe(
                changes.relation() + " WHERE " + Action.isAny(Action.ABSENT),
                new SampleColumns(rules.key(), List.of(), 1))
            .get(0);
    if (rules.keepsHistory()) {
      deleted.put(UNSET + rules.validity().to(), "");
    }
    rules.audit().deletedAt(columns).ifPresent(column -> deleted.put(UNSET + column.name(), ""));
    boolean keepsSample = before.hasRows() && hasSampleRow(before.sampleRow(), columns);
    // The destination may match the key loosely, and so find another row by it.
    return (keepsSample ? before : anyRow(sample))
        .withDeletedRow(hasSampleRow(deleted, columns) ? Map.of() : deleted);
  }

  public Fingerprint anyRow(SampleColumns sample) {
    return fingerprint(describe(table.someRows() + " AS _lockstep_rows", sample));
  }

  private Fingerprint fingerprint(List<Map<String, String>> rows) {
    return rows.isEmpty()
        ? new Fingerprint(table.tableId(), false, Map.of())
        : new Fingerprint(
            table.tableId(), true, rows.get(0), rows.subList(1, rows.size()), Map.of(), List.of());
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

  private boolean hasSampleRow(Map<String, String> sampleRow, List<Column> columns) {
    Dialect dialect = engine.dialect();
    List<String> conditions = new ArrayList<>();
    List<Column> known = new ArrayList<>();
    StringJoiner row = new StringJoiner(", ", "(SELECT ", ")");
    for (Map.Entry<String, String> value : sampleRow.entrySet()) {
      String prefix =
          Stream.of(DIGEST, UNSET).filter(value.getKey()::startsWith).findAny().orElse("");
      Optional<Column> column = Columns.find(columns, value.getKey().substring(prefix.length()));
      if (column.isEmpty()) {
        return false;
      }
      String literal = dialect.literal(value.getValue());
      if (prefix.equals(UNSET)) {
        conditions.add(dialect.quote(column.get()) + " IS NULL");
      } else if (prefix.equals(DIGEST)) {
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
      return engine.exists(rows + " AS _lockstep_rows", Sql.all(conditions));
    } catch (LockstepException e) {
      // The column's type has changed and cannot hold the saved value.
      if (e.kind() == LockstepException.Kind.REFUSED) {
        return false;
      }
      throw e;
    }
  }
}
