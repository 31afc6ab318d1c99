package dev.lockstep.merge;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Message;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;

/** Finds the staged values of one column that a type would change or refuse. */
record Misfits(Engine engine, List<Column> key, String stage, Column staged) {
  private String value() {
    return engine.dialect().of("source", staged);
  }

  private Conversion to(ColumnType type) {
    return new Conversion(engine.dialect(), staged.type(), type);
  }

  private String doesNotFit(String value, ColumnType type) {
    String changes = to(type).changes(value);
    return engine
        .isUnstorable(to(type).apply(value), type)
        .map(unstorable -> "(" + changes + ") OR " + unstorable)
        .orElse(changes);
  }

  /** Describes one such value, if there is any. */
  Optional<String> example(ColumnType type) {
    if (staged.type().sameAs(type) && engine.isUnstorable(value(), type).isEmpty()) {
      return Optional.empty();
    }
    try {
      return first(value() + " IS NOT NULL AND (" + doesNotFit(value(), type) + ")");
    } catch (LockstepException e) {
      if (e.kind() != LockstepException.Kind.REFUSED) {
        throw e;
      }
      // The engine refused a value without saying whose.
      String reason =
          String.valueOf(requireNonNullElse(e.getCause(), e).getMessage())
              .lines()
              .findFirst()
              .orElse("");
      return culprit(type)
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

  private Optional<String> culprit(ColumnType type) {
    try {
      return first(condition(type));
    } catch (LockstepException e) {
      if (e.kind() != LockstepException.Kind.REFUSED) {
        throw e;
      }
      return Optional.empty();
    }
  }

  /** True for such a value; it never throws. */
  String condition(ColumnType type) {
    return "("
        + value()
        + " IS NOT NULL AND "
        + engine.holdsOrFails(value -> doesNotFit(value, type), value(), staged.type())
        + ")";
  }

  /** Whether some value needs a wider type, and fits it. */
  boolean gainsBy(ColumnType narrow, ColumnType wide) {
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

  /** Of a text column, the type of the values that are plainly numbers, or plainly times. */
  Optional<ColumnType> typeOfThoseLike(Kind kind) {
    Dialect dialect = engine.dialect();
    if (kind.isExactNumber()) {
      int scale = most(digits -> "-?(0|[1-9][0-9]*)[.][0-9]{" + digits + ",}");
      int whole = most(digits -> "-?[1-9][0-9]{" + (digits - 1) + ",}([.][0-9]+)?");
      return Optional.of(
          scale == 0 && whole <= ColumnType.LONG_DIGITS
              ? dialect.type(Kind.BIGINT)
              : dialect.type(Kind.DECIMAL, ColumnType.inferredPrecision(whole + scale), scale));
    }
    return kind == Kind.DATE && anyLike(IsoTime.DATE_PATTERN + "[ T]" + IsoTime.TIME_PATTERN)
        ? Optional.of(dialect.type(Kind.TIMESTAMP))
        : Optional.empty();
  }

  /** The greatest number of digits for which some value matches. */
  private int most(IntFunction<String> atLeast) {
    int found = 0;
    for (int step = Integer.highestOneBit(ColumnType.COMMON_DIGITS); step > 0; step /= 2) {
      found += anyLike(atLeast.apply(found + step)) ? step : 0;
    }
    return found;
  }

  private boolean anyLike(String pattern) {
    return engine.exists(stage + " AS source", engine.dialect().matches(value(), pattern));
  }

  /** The value in the type, which must hold it. */
  String converted(ColumnType type) {
    return to(type).apply(value());
  }

  /** The words for such a value, as SQL. */
  String fault(ColumnType type) {
    Dialect dialect = engine.dialect();
    return dialect.concat(
        List.of(
            dialect.literal("The column \"" + staged.name() + "\" holds \""),
            dialect.asText(value(), staged.type()),
            dialect.literal("\", which " + type + " cannot hold exactly. ")));
  }
}
