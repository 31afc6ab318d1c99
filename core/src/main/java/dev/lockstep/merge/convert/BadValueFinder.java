package dev.lockstep.merge.convert;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.Row;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.text.Errors;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Message;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/** Finds the staged values of one column that a type cannot hold exactly. */
public record BadValueFinder(MergeEngine engine, List<Column> key, String stage, Column staged) {
  private String value() {
    return engine.dialect().of("source", staged);
  }

  private TypeConversion to(ColumnType type) {
    return new TypeConversion(engine.dialect(), staged.type(), type);
  }

  private String doesNotFit(String value, TypeConversion conversion) {
    String changes = conversion.changes(value);
    return engine
        .isUnstorable(conversion.apply(value), conversion.to())
        .map(unstorable -> "(" + changes + ") OR " + unstorable)
        .orElse(changes);
  }

  /** Describes one value that the type cannot hold, if there is any. */
  public Optional<String> example(ColumnType type) {
    if (staged.type().sameAs(type) && engine.isUnstorable(value(), type).isEmpty()) {
      return Optional.empty();
    }
    try {
      return first(value() + " IS NOT NULL AND (" + doesNotFit(value(), to(type)) + ")");
    } catch (LockstepException e) {
      if (e.kind() != LockstepException.Kind.REFUSED) {
        throw e;
      }
      // The engine rejected a value without saying which row it is in.
      String reason =
          String.valueOf(requireNonNullElse(e.getCause(), e).getMessage())
              .lines()
              .findFirst()
              .orElse("");
      return findBadValue(type)
          .or(
              () ->
                  Optional.of(
                      "a value of the source's "
                          + staged.type()
                          + " ("
                          + Message.sensitive(reason)
                          + ")"));
    }
  }

  private Optional<String> findBadValue(ColumnType type) {
    try {
      return first(condition(type));
    } catch (LockstepException e) {
      if (e.kind() != LockstepException.Kind.REFUSED) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /**
   * Returns an SQL condition that is true for a value that the type cannot hold. Evaluating it
   * never fails.
   */
  public String condition(ColumnType type) {
    return "("
        + value()
        + " IS NOT NULL AND "
        + engine.trueOrError(value -> doesNotFit(value, to(type).trying()), value(), staged.type())
        + ")";
  }

  /**
   * Throws if a NULL would become a value, and so get past the column's own refusal of NULL.
   *
   * @param written conditions that select the staged rows whose NULL would be stored
   */
  void requireNullsStay(Column stored, List<String> written) {
    Dialect dialect = engine.dialect();
    if (!dialect.replacesNull(stored.type()) || dialect.replacesNull(staged.type())) {
      return;
    }
    KeyCheck keys = new KeyCheck(engine, key);
    List<Row> found =
        engine.query(
            "SELECT %s FROM %s AS source WHERE %s IS NULL AND %s LIMIT 1"
                .formatted(key.isEmpty() ? "1" : keys.texts(), stage, value(), Sql.all(written)));
    if (!found.isEmpty()) {
      throw Errors.refused(
          "The destination's column \"%s\" (%s) cannot hold NULL%s. Replace the NULL in a query, or give the column a type that holds it.",
          stored.name(), stored.type(), key.isEmpty() ? "" : ", at " + keys.describe(found.get(0)));
    }
  }

  /** True if some value does not fit the narrow type but does fit the wide one. */
  boolean needsWiderType(ColumnType narrow, ColumnType wide) {
    return engine.exists(stage + " AS source", condition(narrow) + " AND NOT " + condition(wide));
  }

  private Optional<String> first(String condition) {
    KeyCheck keys = new KeyCheck(engine, key);
    return engine
        .query(
            "SELECT %s%s FROM %s AS source WHERE %s LIMIT 1"
                .formatted(
                    key.isEmpty() ? "" : keys.texts() + ", ",
                    engine.dialect().asText(value(), staged.type()),
                    stage,
                    condition))
        .stream()
        .findFirst()
        .map(
            row ->
                "the value \"%s\" exactly%s"
                    .formatted(
                        Words.value(row.text(key.size())),
                        key.isEmpty() ? "" : ", at " + keys.describe(row)));
  }

  /**
   * For a text column, returns the type that holds those of its values that are plain numbers, or
   * plain timestamps.
   */
  Optional<ColumnType> typeOfMatchingValues(Kind kind) {
    Dialect dialect = engine.dialect();
    if (kind.isExactNumber()) {
      int scale = maxDigits(digits -> "-?(0|[1-9][0-9]*)[.][0-9]{" + digits + ",}");
      int whole = maxDigits(digits -> "-?[1-9][0-9]{" + (digits - 1) + ",}([.][0-9]+)?");
      return Optional.of(
          scale == 0 && whole <= ColumnType.LONG_DIGITS
              ? dialect.type(Kind.BIGINT)
              : dialect.type(Kind.DECIMAL, ColumnType.inferredPrecision(whole + scale), scale));
    }
    return kind == Kind.DATE
            && anyValueMatches(IsoTime.DATE_PATTERN + "[ T]" + IsoTime.TIME_PATTERN)
        ? Optional.of(dialect.type(Kind.TIMESTAMP))
        : Optional.empty();
  }

  /**
   * Finds by binary search the greatest number of digits for which some value matches the pattern.
   */
  private int maxDigits(IntFunction<String> atLeast) {
    int found = 0;
    for (int step = Integer.highestOneBit(ColumnType.MAX_PORTABLE_DIGITS); step > 0; step /= 2) {
      found += anyValueMatches(atLeast.apply(found + step)) ? step : 0;
    }
    return found;
  }

  private boolean anyValueMatches(String pattern) {
    return engine.exists(stage + " AS source", engine.dialect().matches(value(), pattern));
  }

  /** Returns SQL that converts the value to the type. The value must fit. */
  public String converted(ColumnType type) {
    return to(type).apply(value());
  }

  /** Returns an SQL expression for the sentence that describes a bad value. */
  String fault(ColumnType type) {
    Dialect dialect = engine.dialect();
    return dialect.concat(
        List.of(
            dialect.literal("The column \"" + staged.name() + "\" holds \""),
            dialect.asText(value(), staged.type()),
            dialect.literal("\", which " + type + " cannot hold exactly. ")));
  }
}
