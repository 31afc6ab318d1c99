package dev.lockstep.warehouse;

import dev.lockstep.engine.Dialect;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a commit does to a table's rows: it deletes some, and then inserts some. No query here reads
 * the table, so the statements can run on a copy of it too.
 *
 * @param updates empty unless the catalog {@link WarehouseCatalog#updatesInPlace}
 * @param others INSERTs into other tables, such as the history, that count only with the commit
 */
public record RowWrites(
    @Nullable Deletion deletion,
    List<Update> updates,
    List<Insertion> insertions,
    List<OtherInsert> others) {
  public RowWrites(
      @Nullable Deletion deletion, List<Insertion> insertions, List<OtherInsert> others) {
    this(deletion, List.of(), insertions, others);
  }

  public static final RowWrites NONE = new RowWrites(null, List.of(), List.of());

  /** The rows that meet a condition, which names the table's columns without an alias. */
  public record Deletion(String condition, long rows) {}

  /** The rows of a query that has these columns. The table's other columns get their defaults. */
  public record Insertion(List<String> quotedColumns, String query, long rows) {
    /** Returns the INSERT into a table of this quoted name. */
    public CountedSql into(String relation) {
      return new CountedSql(
          "INSERT INTO %s (%s) %s".formatted(relation, String.join(", ", quotedColumns), query),
          rows);
    }
  }

  /** Rows for another table of the schema, which has this quoted name. */
  public record OtherInsert(String relation, Insertion rows) {
    OtherInsert(String relation, List<String> quotedColumns, String query) {
      this(relation, new Insertion(quotedColumns, query, CountedSql.ANY));
    }

    public String sql() {
      return rows.into(relation).sql();
    }
  }

  /**
   * An UPDATE, which has the effect of a deletion and an insertion.
   *
   * @param clauses what follows the table, which they call {@code target}
   */
  record Update(String clauses, Deletion before, Insertion after) {}

  public boolean changesRows() {
    return deletion != null || !updates.isEmpty() || !insertions.isEmpty();
  }

  RowWrites withOthers(List<OtherInsert> inserts) {
    return new RowWrites(deletion, updates, insertions, inserts);
  }

  /** Returns the statements for a table of this quoted name, with the {@link #others} last. */
  public List<CountedSql> statements(String relation) {
    List<CountedSql> statements = new ArrayList<>();
    if (deletion != null) {
      statements.add(
          new CountedSql(
              "DELETE FROM " + relation + " WHERE " + deletion.condition, deletion.rows));
    }
    for (Update update : updates) {
      statements.add(
          new CountedSql(
              "UPDATE " + relation + " AS target " + update.clauses, update.before.rows));
    }
    insertions.forEach(insertion -> statements.add(insertion.into(relation)));
    others.forEach(other -> statements.add(other.rows.into(other.relation)));
    return statements;
  }

  /** Returns a relation of the rows as they will be. A column's default is NULL in it. */
  String appliedTo(String relation, List<Column> columns, Dialect dialect) {
    if (!changesRows()) {
      return relation;
    }
    List<Deletion> gone = new ArrayList<>(Stream.ofNullable(deletion).toList());
    List<Insertion> added = new ArrayList<>(insertions);
    for (Update update : updates) {
      gone.add(update.before);
      added.add(update.after);
    }
    StringJoiner union = new StringJoiner(" UNION ALL ", "(", ")");
    union.add(
        "SELECT %s FROM %s AS _lockstep_rows WHERE %s"
            .formatted(
                Sql.list(columns, dialect::quote),
                relation,
                Sql.all(
                    Sql.each(
                        gone, rows -> "CASE WHEN " + rows.condition + " THEN 0 ELSE 1 END = 1"))));
    for (Insertion insertion : added) {
      String values =
          Sql.list(
              columns,
              column ->
                  insertion.quotedColumns.contains(dialect.quote(column))
                      ? dialect.quote(column)
                      : column.type().cast("NULL"));
      union.add("SELECT %s FROM (%s) AS _lockstep_rows".formatted(values, insertion.query));
    }
    return union.toString();
  }
}
