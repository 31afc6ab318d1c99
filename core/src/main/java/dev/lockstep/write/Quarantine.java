package dev.lockstep.write;

import dev.lockstep.connector.Commit;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.SchemaUpdate;
import dev.lockstep.connector.TableLayout;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.merge.Batch;
import dev.lockstep.merge.Classifier;
import dev.lockstep.merge.Coverage;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.merge.convert.BadRows;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.run.TableContext;
import dev.lockstep.shape.Masks;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * The table that stores rejected rows as text, each with its reason. It is committed before the
 * destination table, so that the cursor never passes a row that is in neither. A row that is
 * rejected again is not added twice.
 */
public record Quarantine(TableContext context) {
  private static final String REASON = "quarantine_reason";

  /** Keeps the rejected rows, if there are any. */
  public void store(BadRows badRows, MergeRules converted) {
    if (badRows.rejected() == 0) {
      return;
    }
    MergeEngine engine = context.engine();
    Dialect dialect = engine.dialect();
    if (Columns.find(converted.stored(), REASON).isPresent()) {
      throw Errors.refused(
          "The quarantine needs the column name \"%s\", which the source has too. Rename it in a query.",
          REASON);
    }
    ColumnType text = dialect.stagingType(dialect.type(Kind.TEXT));
    List<Column> columns =
        Stream.concat(Stream.of(REASON), Columns.names(converted.stored()).stream())
            .map(name -> new Column(name, text))
            .toList();
    String rows =
        engine.scratch(
            "_lockstep_rejected",
            "SELECT rtrim(%s) AS %s, %s FROM %s AS _lockstep_rows"
                .formatted(
                    MergeRules.BAD_VALUE_MESSAGE,
                    REASON,
                    Sql.list(
                        converted.stored(),
                        column ->
                            dialect.asText(dialect.quote(column), column.type())
                                + " AS "
                                + dialect.quote(column)),
                    badRows.rejectedRows()));
    append(new Batch(rows, badRows.rejected(), 0), columns);
  }

  private void append(Batch rejected, List<Column> columns) {
    DestinationTable table = context.destination().table(name());
    List<Column> added = open(table, columns);
    if (!added.isEmpty() && !table.changesSchemaWithRows()) {
      try (TableTransaction transaction = table.begin()) {
        transaction.alter(SchemaUpdate.add(added));
        transaction.commit(Commit.of(TableState.NONE));
      }
    }
    try (TableTransaction transaction = table.begin()) {
      if (table.schema().isEmpty()) {
        transaction.create(columns);
      } else if (table.changesSchemaWithRows()) {
        transaction.alter(SchemaUpdate.add(added));
      }
      TableSchema schema = table.schema().orElseThrow();
      List<Column> stored =
          columns.stream().map(column -> Columns.get(schema.columns(), column.name())).toList();
      MergeRules rules =
          new MergeRules(
              Strategy.APPEND,
              PipelineSpec.EMPTY.overrides(),
              true,
              stored,
              List.of(),
              stored,
              added.stream().map(column -> Columns.get(stored, column.name())).toList(),
              null);
      MergeTarget target =
          new MergeTarget(table.relation(), schema, table.rowAddress(schema, List.of()), null);
      transaction.apply(
          new Classifier(context.engine(), rules, target, Coverage.OVERLAPPING, null, List.of())
              .classify(rejected));
      transaction.commit(Commit.of(TableState.NONE));
    }
  }

  /** Locks the table, and returns the columns that must be added to it. */
  private List<Column> open(DestinationTable table, List<Column> columns) {
    table.lock();
    List<Column> stored = table.schema().map(TableSchema::columns).orElse(List.of());
    if (!stored.isEmpty() && Columns.find(stored, REASON).isEmpty()) {
      throw Errors.refused(
          "Rejected rows belong in \"%s\", but a table of that name exists and is not a"
              + " quarantine table. Rename it, or set destination_table.",
          name());
    }
    table.prepareLayout(TableLayout.NONE, context.recorder()::warn);
    return columns.stream()
        .filter(column -> !stored.isEmpty() && Columns.find(stored, column.name()).isEmpty())
        .toList();
  }

  /** Renames columns in the given order, as far as the quarantine has them. */
  void rename(Map<String, String> renames) {
    rewrite(
        (transaction, columns) -> {
          List<String> names = Columns.names(columns);
          renames.forEach(
              (from, to) -> {
                if (!names.contains(to) && names.remove(from)) {
                  transaction.renameColumn(from, to);
                  names.add(to);
                }
              });
          return List.of();
        });
  }

  /** Replaces the values of masked columns, and the reasons that quote one of them. */
  void mask(List<StoredValues.Replacement> replacements) {
    rewrite(
        (transaction, columns) -> {
          List<StoredValues.Replacement> all = new ArrayList<>(replacements);
          all.removeIf(replacement -> Columns.find(columns, replacement.column()).isEmpty());
          List<String> shown =
              Columns.names(
                  Columns.without(columns, Sql.each(all, StoredValues.Replacement::column)));
          all.add(
              new StoredValues.Replacement(
                  REASON,
                  REASON + " IS NOT NULL",
                  reason -> Masks.censored(reason, shown).strip()));
          return all;
        });
  }

  private void rewrite(
      BiFunction<TableTransaction, List<Column>, List<StoredValues.Replacement>> prepare) {
    DestinationTable table = context.destination().table(name());
    if (table.schema().flatMap(schema -> Columns.find(schema.columns(), REASON)).isEmpty()) {
      return;
    }
    table.lock();
    table.prepareLayout(TableLayout.NONE, context.recorder()::warn);
    try (TableTransaction transaction = table.begin()) {
      List<StoredValues.Replacement> replacements =
          prepare.apply(transaction, table.schema().orElseThrow().columns());
      transaction.apply(
          new StoredValues(context.engine(), table, Options.NONE).changes(replacements));
      transaction.commit(Commit.of(TableState.NONE));
    }
  }

  /** Returns the number of quarantined rows. */
  public long count() {
    DestinationTable table = context.destination().table(name());
    return table.schema().isEmpty()
        ? 0
        : context.engine().count("SELECT count(*) FROM " + table.relation() + " AS target");
  }

  public String name() {
    String table = context.spec().destinationTable();
    String name = table + "_quarantine";
    // A name that the engine truncates could collide with another table, or with the destination
    // table itself.
    return context.engine().dialect().storedName(name).equals(name)
        ? name
        : "quarantine_" + Digest.of(table);
  }

  /** Warns about rows that were rejected, or had a bad value set to NULL. */
  public void warn(BadRows badRows) {
    if (badRows.rejected() > 0) {
      context
          .recorder()
          .warn(
              "Rejected %s for a bad value; \"%s\" keeps such rows. %s"
                  .formatted(Words.count(badRows.rejected(), "row"), name(), badRows.example()));
    } else if (badRows.nulled() > 0) {
      context
          .recorder()
          .warn(
              "Set a bad value to NULL in %s. %s"
                  .formatted(Words.count(badRows.nulled(), "row"), badRows.example()));
    }
  }
}
