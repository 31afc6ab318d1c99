package dev.lockstep.merge;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/**
 * Staged rows in the types of the destination's columns, proven to have lost nothing on the way.
 *
 * @param relation the converted rows
 * @param rules the rules over the columns as they will be
 * @param widened the columns that must be widened first, because a value needs it
 */
public record Fitting(String relation, MergeRules rules, List<Column> widened) {
  /**
   * Refuses a value that no widening makes room for. Runs outside a transaction, since an engine
   * may throw on such a value.
   *
   * @param staged the stage's columns, in the order of the rules' columns
   */
  public static Fitting of(Engine engine, MergeRules rules, String stage, List<Column> staged) {
    Dialect dialect = engine.dialect();
    List<Column> fitted = new ArrayList<>();
    List<Column> widened = new ArrayList<>();
    StringJoiner list = new StringJoiner(", ");
    for (int i = 0; i < rules.columns().size(); i++) {
      Column column = rules.columns().get(i);
      ColumnType incoming = staged.get(i).type();
      Optional<String> misfit = misfit(engine, rules, stage, incoming, column);
      if (misfit.isPresent()) {
        Optional<Column> wide = Widening.of(dialect, column, incoming).map(column::withType);
        if (wide.isEmpty() || misfit(engine, rules, stage, incoming, wide.get()).isPresent()) {
          throw Errors.refused(
              "The destination's column \"%s\" (%s) cannot hold %s. Mend the value, change the"
                  + " column's type, or leave it out with exclude_columns.",
              column.name(), column.type(), misfit.get());
        }
        column = wide.get();
        widened.add(column);
      }
      fitted.add(column);
      String name = dialect.quote(column);
      list.add(new Conversion(dialect, incoming, column.type()).apply(name) + " AS " + name);
    }
    if (rules.hasMarkers()) {
      list.add(MergeRules.MARKER);
    }
    return new Fitting("(SELECT " + list + " FROM " + stage + ")", rules.over(fitted), widened);
  }

  /** Describes a staged value that the column would change or refuse, if there is one. */
  private static Optional<String> misfit(
      Engine engine, MergeRules rules, String stage, ColumnType incoming, Column column) {
    if (incoming.sameAs(column.type())) {
      return Optional.empty();
    }
    Dialect dialect = engine.dialect();
    String value = dialect.of("source", column);
    KeyCheck keys = new KeyCheck(engine, rules.key());
    String key = rules.key().isEmpty() ? "" : keys.texts() + ", ";
    try {
      return engine
          .query(
              "SELECT %s%s FROM %s AS source WHERE %s IS NOT NULL AND (%s) LIMIT 1"
                  .formatted(
                      key,
                      dialect.asText(value),
                      stage,
                      value,
                      new Conversion(dialect, incoming, column.type()).changes(value)))
          .stream()
          .findFirst()
          .map(
              row ->
                  "the value \"%s\" exactly%s"
                      .formatted(
                          Words.value(row.text(rules.key().size())),
                          key.isEmpty() ? "" : ", at " + keys.describe(row)));
    } catch (LockstepException e) {
      if (e.kind() != LockstepException.Kind.REFUSED) {
        throw e;
      }
      Throwable cause = requireNonNullElse(e.getCause(), e);
      String reason = String.valueOf(cause.getMessage()).lines().findFirst().orElse("");
      return Optional.of("a value of the source's " + incoming + " (" + reason + ")");
    }
  }
}
