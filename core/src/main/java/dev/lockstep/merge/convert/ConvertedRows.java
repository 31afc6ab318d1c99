package dev.lockstep.merge.convert;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.merge.Batch;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.pipeline.OnBadValue;
import dev.lockstep.pipeline.OnSchemaChange;
import dev.lockstep.pipeline.Option;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Staged rows converted to the types of the destination's columns. The conversion is checked to
 * lose nothing, except the values that {@code on_bad_value} allows it to drop.
 *
 * @param allRows the converted rows, including the rejected ones
 * @param filtered true if a filter may have left out some staged rows
 * @param rules the merge rules, with the column types after widening
 * @param widened the destination columns that must be widened before the rows are written
 */
public record ConvertedRows(
    String allRows, boolean filtered, MergeRules rules, List<Column> widened, BadRows badRows) {
  /**
   * Converts the staged rows. Throws if a value does not fit even a widened column, unless {@code
   * on_bad_value} allows that. Call it outside a transaction, because the engine may fail a
   * statement on such a value.
   *
   * @param staged the columns of the staging table, in the order of the rules' columns
   * @param kept conditions on the converted rows; rows that fail them count as never read
   */
  public static ConvertedRows of(
      MergeEngine engine, MergeRules rules, String stage, List<Column> staged, List<String> kept) {
    Dialect dialect = engine.dialect();
    List<Column> convertedColumns = new ArrayList<>();
    List<Column> widened = new ArrayList<>();
    List<String> values = new ArrayList<>();
    List<String> faults = new ArrayList<>();
    // A message quotes the key from the stage, where it is not converted yet.
    List<Column> stagedKey =
        rules.key().stream()
            .map(
                part ->
                    part.withType(
                        staged.get(Columns.names(rules.columns()).indexOf(part.name())).type()))
            .toList();
    boolean patches = Columns.find(staged, PartialRecords.ABSENT).isPresent();
    for (Column stored : rules.columns()) {
      BadValueFinder badValues =
          new BadValueFinder(engine, stagedKey, stage, staged.get(convertedColumns.size()));
      Optional<String> badValue = badValues.example(stored.type());
      Column column = stored;
      if (stored.is(Column.Trait.RETYPED)) {
        widened.add(stored);
      }
      Optional<ColumnType> wide =
          badValue.isPresent() && mayWiden(rules, stored)
              ? TypeWidening.of(dialect, stored, incomingType(rules, badValues, stored))
              : Optional.empty();
      if (wide.isPresent()) {
        badValue = badValues.example(wide.get());
        if (badValue.isEmpty()
            || (rules.toleratesBadValues()
                && badValues.needsWiderType(stored.type(), wide.get()))) {
          column = stored.withType(wide.get());
          widened.add(column);
        }
      }
      badValues.requireNullsStay(column, wholeRecords(rules, patches));
      String value = badValues.converted(column.type());
      if (badValue.isPresent()) {
        requireBadValuesAllowed(rules, stored, badValue.get());
        String bad = badValues.condition(column.type());
        value = "CASE WHEN " + bad + " THEN NULL ELSE " + value + " END";
        faults.add("CASE WHEN " + bad + " THEN " + badValues.fault(column.type()) + " ELSE '' END");
      }
      convertedColumns.add(column);
      values.add(value + " AS " + dialect.quote(column));
    }
    if (patches) {
      values.add(PartialRecords.ABSENT);
    }
    MergeRules over = rules.withColumnTypes(convertedColumns);
    String rows = rows(engine, rules, stage, values, faults);
    if (!kept.isEmpty()) {
      rows =
          "(SELECT * FROM %s WHERE %s)"
              .formatted(dialect.aliased(rows, "source", convertedColumns), Sql.all(kept));
    }
    BadRows badRows = rules.toleratesBadValues() ? BadRows.among(engine, over, rows) : BadRows.NONE;
    // With partial change records, an older record supplies values just as the newest does, so each
    // record is rejected or kept by itself.
    if (badRows.rejected() > 0 && !patches && RejectedKeys.applies(over)) {
      rows = new RejectedKeys(engine, over).over(rows);
      badRows = BadRows.among(engine, over, rows);
    }
    return new ConvertedRows(rows, !kept.isEmpty(), over, widened, badRows);
  }

  /** Returns conditions that leave out the deletes and the records that lack a field. */
  private static List<String> wholeRecords(MergeRules rules, boolean patches) {
    List<String> conditions = new ArrayList<>();
    if (rules.hasDeleteMarkers()) {
      conditions.add("NOT " + MergeRules.DELETE_MARKER);
    }
    if (patches) {
      conditions.add(PartialRecords.ABSENT + " NOT LIKE '%1%'");
    }
    return conditions;
  }

  /** Whether a type holds every value in a relation's column exactly. */
  public static boolean allValuesFit(
      MergeEngine engine, String relation, Column column, ColumnType type) {
    return new BadValueFinder(engine, List.of(), relation, column).example(type).isEmpty();
  }

  /**
   * Returns the type to widen a column towards. One stray word makes a file's whole column text, so
   * for files the type comes from the values that look like the stored type.
   */
  private static ColumnType incomingType(
      MergeRules rules, BadValueFinder badValues, Column stored) {
    boolean files = rules.options().endpoint(Option.SOURCE).filter(Endpoint::isFiles).isPresent();
    ColumnType staged = badValues.staged().type();
    return files && staged.kind() == Kind.TEXT
        ? badValues.typeOfMatchingValues(stored.type().kind()).orElse(staged)
        : staged;
  }

  private static boolean mayWiden(MergeRules rules, Column column) {
    return !column.is(Column.Trait.DECLARED)
        && rules.options().onSchemaChange() != OnSchemaChange.IGNORE;
  }

  private static void requireBadValuesAllowed(MergeRules rules, Column column, String badValue) {
    boolean nullsKey =
        rules.options().onBadValue() == OnBadValue.SET_NULL
            && (rules.key().contains(column) || column.equals(rules.version()));
    if (!rules.toleratesBadValues() || nullsKey) {
      throw Errors.refused(
          "The destination's column \"%s\" (%s) cannot hold %s. %s",
          column.name(),
          column.type(),
          badValue,
          nullsKey ? OnBadValue.NOT_FOR_KEYS : OnBadValue.NEXT_STEP);
    }
  }

  private static String rows(
      MergeEngine engine,
      MergeRules rules,
      String stage,
      List<String> values,
      List<String> faults) {
    List<String> list = new ArrayList<>(values);
    if (rules.hasDeleteMarkers()) {
      list.add(MergeRules.DELETE_MARKER);
    }
    if (rules.toleratesBadValues()) {
      list.add(
          faults.isEmpty()
              ? MergeRules.BAD_VALUE_MESSAGE
              : "nullif(%s, '') AS %s"
                  .formatted(
                      engine
                          .dialect()
                          .concat(
                              Stream.concat(
                                      Stream.of(
                                          "coalesce(" + MergeRules.BAD_VALUE_MESSAGE + ", '')"),
                                      faults.stream())
                                  .toList()),
                      MergeRules.BAD_VALUE_MESSAGE));
    }
    String query = "SELECT " + String.join(", ", list) + " FROM " + stage + " AS source";
    if (faults.isEmpty()) {
      return "(" + query + ")";
    }
    String screened = engine.scratch("_lockstep_screened", query);
    engine.analyze(screened, rules.key());
    return screened;
  }

  /**
   * Returns the rows to compare with the table, without the rejected ones.
   *
   * @param rows how many rows were staged
   */
  public Batch batch(MergeEngine engine, long rows) {
    String relation = allRows;
    if (rules.toleratesBadValues()) {
      relation =
          "(SELECT %s%s FROM %s AS source WHERE %s)"
              .formatted(
                  Sql.list(rules.columns(), column -> engine.dialect().of("source", column)),
                  rules.hasDeleteMarkers() ? ", " + MergeRules.DELETE_MARKER : "",
                  allRows,
                  badRows.rejected() == 0
                      ? "1 = 1"
                      : "NOT " + BadRows.condition(engine.dialect(), rules));
    }
    Batch batch =
        Batch.of(
            engine,
            rules,
            relation,
            filtered
                ? engine.count("SELECT count(*) FROM " + relation + " AS source")
                : rows - badRows.rejected());
    return new Batch(batch.relation(), batch.rows(), batch.outdated(), badRows, null);
  }
}
