package dev.lockstep.merge.convert;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * Gives the values of two columns one type, so that {@link dev.lockstep.merge.Equality} can compare
 * them. Nothing is rounded: a value that the other column's type cannot hold keeps its own text.
 */
public record SharedForm(MergeEngine engine, Operand one, Operand other) {
  /**
   * One of the two columns.
   *
   * @param kind the kind that the column has in its own database
   * @param held its type in the engine, which is text if no other type holds all its values
   */
  public record Operand(Kind kind, ColumnType held) {}

  /** Returns the column in which both sides' values are compared. */
  public Column column(String name) {
    return new Column(name, commonType().orElse(dialect().type(Kind.TEXT)));
  }

  /** Returns SQL for an operand's value in the type of the {@link #column}. */
  public String value(Operand operand, String value) {
    Optional<ColumnType> common = commonType();
    if (common.isPresent() && common.get().kind() != Kind.TEXT) {
      return common.get().sameAs(operand.held) ? value : common.get().cast(value);
    }
    return dialect().bytewise(common.isPresent() ? value : text(operand, value));
  }

  /**
   * Returns a condition that is true for a value that the other column's type cannot hold. Empty if
   * the operand's values are not converted to another kind.
   */
  public Optional<String> isUnconvertible(Operand operand, String value) {
    if (commonType().isPresent() || one.kind == other.kind) {
      return Optional.empty();
    } else if (comparesDigits()) {
      return operand.kind == Kind.TEXT
          ? Optional.of("NOT " + dialect().matches(value, "-?(0|[1-9][0-9]*)([.][0-9]+)?"))
          : Optional.empty();
    }
    ColumnType target = target();
    return target.kind() == Kind.TEXT || target.kind() == operand.kind
        ? Optional.empty()
        : Optional.of(changes(operand, value));
  }

  private Dialect dialect() {
    return engine.dialect();
  }

  /** The type that holds the values of both columns, if there is one. */
  private Optional<ColumnType> commonType() {
    if (isSpelledOut(one) || isSpelledOut(other)) {
      return Optional.empty();
    } else if (one.held.sameAs(other.held)) {
      return Optional.of(one.held);
    }
    return Optional.of(new ComparisonType(dialect(), one.held, other.held).type())
        .filter(type -> type.kind() != Kind.TEXT);
  }

  /** Whether a number or a time is held as text, in which one value has several spellings. */
  private static boolean isSpelledOut(Operand operand) {
    return operand.held.kind() == Kind.TEXT
        && (operand.kind.isNumber()
            || operand.kind.isDateOrTimestamp()
            || operand.kind == Kind.TIME);
  }

  /** Exact numbers are compared by their digits, which works for any size. */
  private boolean comparesDigits() {
    return (one.kind.isExactNumber() || other.kind.isExactNumber())
        && Stream.of(one.kind, other.kind)
            .allMatch(kind -> kind.isExactNumber() || kind == Kind.TEXT);
  }

  private String text(Operand operand, String value) {
    String own = dialect().asText(value, operand.held);
    if (comparesDigits()) {
      // DuckDB prints a decimal that has no whole digits as .5.
      String whole = "regexp_replace(%s, '^(-?)[.]([0-9])', '\\10.\\2')".formatted(own);
      return "CASE WHEN %s THEN %s ELSE %s END"
          .formatted(
              dialect().matches(whole, "-?[0-9]+[.][0-9]+"),
              dialect().trimmedAtEnd(dialect().trimmedAtEnd(whole, "'0'"), "'.'"),
              own);
    }
    ColumnType target = target();
    if (target.kind() == Kind.TEXT || target.sameAs(operand.held)) {
      return own;
    }
    String converted = new TypeConversion(dialect(), operand.held, target).apply(value);
    return "CASE WHEN %s THEN %s ELSE %s END"
        .formatted(changes(operand, value), own, dialect().asText(converted, target));
  }

  private String changes(Operand operand, String value) {
    TypeConversion conversion = new TypeConversion(dialect(), operand.held, target());
    return "(%s IS NOT NULL AND %s)"
        .formatted(value, engine.trueOrError(conversion.trying()::changes, value, operand.held));
  }

  /** The type whose spelling both sides get: the one that says more about its values. */
  private ColumnType target() {
    ColumnType first = natural(one);
    ColumnType second = natural(other);
    ColumnType target = rank(first) > rank(second) ? first : second;
    return rank(target) == 0 ? dialect().type(Kind.TEXT) : target;
  }

  private ColumnType natural(Operand operand) {
    return isSpelledOut(operand) ? dialect().type(operand.kind) : operand.held;
  }

  private static int rank(ColumnType type) {
    return switch (type.kind()) {
      case TEXT, NESTED, OTHER -> 0;
      case JSON -> 1;
      case BOOLEAN, BYTES, UUID, INTERVAL -> 2;
      case SMALLINT, INTEGER, BIGINT, DECIMAL -> 3;
      case REAL, DOUBLE -> 4;
      case DATE -> 5;
      case TIME, TIMESTAMP, TIMESTAMPTZ ->
          type.precision() > ColumnType.MICROSECONDS ? 8 : type.kind() == Kind.TIMESTAMPTZ ? 7 : 6;
    };
  }
}
