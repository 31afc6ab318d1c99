package dev.lockstep.plan;

import dev.lockstep.connector.DestinationTable;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.Row;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.merge.Equality;
import dev.lockstep.merge.KeySet;
import dev.lockstep.state.Checksum;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Counts a destination's rows and sums their hashes, for a {@link Checksum}.
 *
 * <p>A row is hashed as the text {@code 0=41|1=paid|3=9.50}: each value that is not NULL, after its
 * column's position. A new column therefore changes no hash until it is filled. States hold these
 * sums, so the text may never change.
 *
 * @param columns the names of the columns to hash; one that the rows lack counts as NULL
 */
public record RowHashes(MergeEngine engine, DestinationTable table, List<String> columns) {
  /** PostgreSQL and SQLite limit how many arguments a function takes. */
  private static final int MOST_ARGUMENTS = 64;

  /** Sums every row. The table must exist. */
  public Checksum.Sum ofTable() {
    return ofStored(table.relation() + " AS target", table.schema().orElseThrow());
  }

  /** Sums the stored rows whose keys the changes write. */
  public Checksum.Sum ofKeysIn(ClassifiedRows changes) {
    return ofKeysIn(changes, table.rowsMatching(writtenKeys(changes), changes.rules().key()));
  }

  /**
   * Like {@link #ofKeysIn}, but reads the rows that the changes were compared with. This is valid
   * only before they are applied.
   */
  public Checksum.Sum ofKeysInTarget(ClassifiedRows changes) {
    return ofKeysIn(changes, changes.target().relation());
  }

  private Checksum.Sum ofKeysIn(ClassifiedRows changes, String rows) {
    List<Column> key = changes.rules().key();
    TableSchema schema = changes.target().schema();
    String written = writtenKeys(changes);
    String stored = rows + " AS target";
    if (!engine.dialect().has(Feature.HASH_JOIN)
        && Columns.names(key).stream().noneMatch(schema.indexed()::contains)) {
      return ofStored(
          stored + " WHERE " + new KeySet(engine, written, key).containsKeyOf("target"), schema);
    }
    // For EXISTS, DuckDB would copy the whole table first, and SQLite would not use its index.
    String sameKey = new Equality(engine.dialect()).sameKey("target", "source", key);
    return ofStored("%s AS source JOIN %s ON %s".formatted(written, stored, sameKey), schema);
  }

  /** A relation that has each written key once. */
  private String writtenKeys(ClassifiedRows changes) {
    Dialect dialect = engine.dialect();
    List<Column> key = changes.rules().key();
    String names = Sql.list(key, column -> dialect.of("source", column));
    String rows =
        withActions(
            changes, Action.INSERT, Action.UPDATE, Action.BACKFILL, Action.DELETE, Action.ABSENT);
    if (changes.rules().hasUniqueKey() && changes.count(Action.ABSENT) == 0) {
      return "(SELECT %s FROM %s)".formatted(names, rows);
    }
    return """
        (SELECT %1$s FROM (
          SELECT %1$s, row_number() OVER (PARTITION BY %2$s%3$s) AS _lockstep_copy FROM %4$s) AS source
        WHERE _lockstep_copy = 1)"""
        .formatted(
            names, new Equality(dialect).partition("source", key), dialect.arbitraryOrder(), rows);
  }

  /**
   * Sums the rows that the changes insert or update. This is valid only if the table stores exactly
   * their values.
   */
  public Checksum.Sum ofNewValues(ClassifiedRows changes) {
    return sum(
        withActions(changes, Action.INSERT, Action.UPDATE),
        changes.rules().columns(),
        column -> column.type().cast(engine.dialect().of("source", column)));
  }

  private static String withActions(ClassifiedRows changes, Action... actions) {
    return changes.relation() + " AS source WHERE " + Action.isAny(actions);
  }

  private Checksum.Sum ofStored(String from, TableSchema schema) {
    return sum(from, schema.columns(), column -> engine.dialect().of("target", column));
  }

  private Checksum.Sum sum(String from, List<Column> present, Function<Column, String> value) {
    Dialect dialect = engine.dialect();
    List<String> texts = new ArrayList<>();
    for (int position = 0; position < columns.size(); position++) {
      String label = dialect.literal(position + "=");
      Columns.find(present, columns.get(position))
          .map(column -> dialect.asText(value.apply(column), column.type()))
          .ifPresent(text -> texts.add(dialect.concat(List.of(label, "(" + text + ")"))));
    }
    Row row =
        engine
            .query(
                "SELECT count(*), %s FROM %s".formatted(dialect.sumOfHashes(joined(texts)), from))
            .get(0);
    long rows = row.number(0);
    return new Checksum.Sum(rows, rows == 0 ? 0 : new BigDecimal(row.text(1)).longValue());
  }

  private String joined(List<String> texts) {
    if (texts.size() <= MOST_ARGUMENTS) {
      return texts.isEmpty() ? "''" : engine.dialect().joined(texts);
    }
    List<String> groups = new ArrayList<>();
    for (int start = 0; start < texts.size(); start += MOST_ARGUMENTS) {
      List<String> group = texts.subList(start, Math.min(texts.size(), start + MOST_ARGUMENTS));
      groups.add("nullif(" + joined(group) + ", '')");
    }
    return joined(groups);
  }
}
