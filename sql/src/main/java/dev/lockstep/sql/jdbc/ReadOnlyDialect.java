package dev.lockstep.sql.jdbc;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.math.BigInteger;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/**
 * Base dialect for read-only sources, with SQL that nearly every database accepts. It never casts
 * values to text in the database, which might round or localize them. {@link ReadOnlyEngine#query}
 * formats them in Java instead.
 */
public abstract class ReadOnlyDialect implements Dialect {
  private final int maxInList;

  /** Creates a dialect whose IN lists hold at most this many values. */
  protected ReadOnlyDialect(int maxInList) {
    this.maxInList = maxInList;
  }

  /**
   * Converts a literal for {@link #inList} to a form that is certain to match its rows. Return
   * empty if there is none; the filter is then dropped.
   */
  protected abstract Optional<String> lookupLiteral(String literal, ColumnType type);

  @Override
  public Set<Feature> features() {
    return Set.of();
  }

  @Override
  public ColumnType type(Kind kind, int precision, int scale) {
    return new ColumnType(kind, precision, scale, name(), kind.name().toLowerCase(Locale.ROOT));
  }

  @Override
  public String asText(String expression) {
    // Not every database takes a NULL without a type.
    return expression.equals("NULL") ? "CAST(NULL AS CHAR(1))" : expression;
  }

  @Override
  public String asBoolean(String condition) {
    return "CASE WHEN " + condition + " THEN 1 ELSE 0 END";
  }

  @Override
  public String isFinite(String number) {
    return "1 = 1";
  }

  @Override
  public String isRowOf(List<String> columns, String query) {
    if (columns.size() == 1) {
      return Dialect.super.isRowOf(columns, query);
    }
    return "EXISTS (SELECT 1 FROM %s WHERE %s)"
        .formatted(
            aliased("(" + query + ")", "chosen"),
            Sql.all(Sql.each(columns, column -> "chosen." + column + " = source." + column)));
  }

  @Override
  public String inList(Column column, List<String> literals) {
    if (column.type().kind().isExactNumber()) {
      List<BigInteger> numbers = literals.stream().map(BigInteger::new).toList();
      return literals.size() <= maxInList
          ? Dialect.super.inList(column, literals)
          : "%s BETWEEN %s AND %s"
              .formatted(quote(column), Collections.min(numbers), Collections.max(numbers));
    }
    List<String> sought =
        literals.stream()
            .flatMap(literal -> lookupLiteral(literal, column.type()).stream())
            .toList();
    return sought.size() < literals.size() || sought.size() > maxInList
        ? "1 = 1"
        : Dialect.super.inList(column, sought);
  }

  @Override
  public String keyLiteral(String text, ColumnType type) {
    return type.kind().isInteger()
        ? "(" + Long.parseLong(text) + ")"
        : Dialect.super.keyLiteral(text, type);
  }

  @Override
  public String bytewise(String text) {
    throw new UnsupportedOperationException("Only a copy is compared exactly");
  }

  @Override
  public String matches(String text, String pattern) {
    throw new UnsupportedOperationException("Standard SQL has no regular expressions");
  }
}
