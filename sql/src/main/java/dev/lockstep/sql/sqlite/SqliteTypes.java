package dev.lockstep.sql.sqlite;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.connector.SourceTable;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Infers column types that fit a relation's values. SQLite lets any column hold anything, so the
 * declared type is only the first candidate, and text is the last resort.
 */
record SqliteTypes(SqliteEngine engine, String relation) {
  private static final SqliteDialect DIALECT = SqliteDialect.INSTANCE;
  private static final Pattern DECIMAL =
      Pattern.compile("(?:NUM|DEC)\\w*\\s*\\(\\s*([1-9]\\d?)\\s*(?:,\\s*(\\d\\d?)\\s*)?\\)");

  /** The type names that Lockstep declares. A query's metadata adds a size to them. */
  private static final Pattern OWN =
      Pattern.compile("(DECIMAL|TIME|TIMESTAMPTZ|UUID|JSON) TEXT(?:\\((\\d{1,4}),(\\d{1,4})\\))?");

  private static final long EXACT_IN_DOUBLE = 1L << 53;

  /**
   * Returns a column with the type that its declaration suggests, or of kind OTHER if there is
   * none.
   */
  static Column declared(String name, String declaration) {
    String words = declaration.toUpperCase(Locale.ROOT);
    Matcher own = OWN.matcher(words);
    if (own.matches() && !own.group(1).equals("DECIMAL")) {
      return new Column(name, DIALECT.type(Kind.valueOf(own.group(1))));
    } else if (own.matches() && own.group(2) != null) {
      return new Column(
          name,
          SqliteDialect.textDecimal(
              Integer.parseInt(own.group(2)), Integer.parseInt(own.group(3))));
    }
    Matcher decimal = DECIMAL.matcher(words);
    if (decimal.matches()) {
      int precision = Integer.parseInt(decimal.group(1));
      int scale = Integer.parseInt(requireNonNullElse(decimal.group(2), "0"));
      if (scale <= precision && precision <= ColumnType.MAX_PORTABLE_DIGITS) {
        return new Column(name, SqliteDialect.numeric(precision, scale));
      }
    }
    return new Column(name, DIALECT.type(kind(words)));
  }

  /**
   * Returns a destination column. Unless Lockstep declared it, its affinity decides what it can
   * hold.
   */
  static Column stored(String name, String declaration) {
    String words = declaration.toUpperCase(Locale.ROOT);
    Column column = declared(name, declaration);
    Kind kind = column.type().kind();
    if (kind == Kind.OTHER && words.matches("(NUM|DEC).*")) {
      return column.withType(SqliteDialect.numeric(0, 0));
    } else if (words.equals(column.type().sqlName())
        || (kind != Kind.OTHER && !kind.isDateOrTimestamp())) {
      return column;
    } else if (words.matches("TIMESTAMPTZ.*|TIMESTAMP.* WITH TIME ZONE")) {
      kind = Kind.TIMESTAMPTZ;
    } else if (words.matches("JSON|UUID|TIME")) {
      kind = Kind.valueOf(words);
    }
    return column.withType(
        new StorageFormat(kind, ColumnType.defaultPrecision(kind), 0, !words.isEmpty())
            .declaredAs(words));
  }

  private static Kind kind(String words) {
    if (words.startsWith("BOOL")) {
      return Kind.BOOLEAN;
    } else if (words.contains("DATETIME") || words.startsWith("TIMESTAMP")) {
      return Kind.TIMESTAMP;
    } else if (words.startsWith("DATE")) {
      return Kind.DATE;
    } else if (words.contains("INT")) {
      return Kind.BIGINT;
    } else if (words.matches(".*(CHAR|CLOB|TEXT).*")) {
      return Kind.TEXT;
    } else if (words.contains("BLOB")) {
      return Kind.BYTES;
    }
    return words.matches(".*(REAL|FLOA|DOUB).*") ? Kind.DOUBLE : Kind.OTHER;
  }

  /**
   * Checks the declared types against the values, and replaces those that do not fit. This takes
   * one scan in the usual case that all fit, and otherwise a few scans for each column.
   */
  SourceTable inferTypes(TableSchema declared) {
    List<Column> typed =
        declared.columns().stream().filter(c -> c.type().kind() != Kind.OTHER).toList();
    boolean allHold =
        !has(
            "CASE WHEN 0 THEN 0 "
                + String.join(" ", Sql.each(typed, c -> "WHEN " + doesNotFit(c) + " THEN 1"))
                + " END");
    List<Column> columns = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    Set<String> plain = new HashSet<>();
    for (Column column : declared.columns()) {
      boolean undeclared = column.type().kind() == Kind.OTHER;
      if (!undeclared && (allHold || !has(doesNotFit(column)))) {
        columns.add(column);
        if (column.type().kind() != Kind.TIMESTAMP && column.type().kind() != Kind.TIMESTAMPTZ) {
          plain.add(column.name());
        }
        continue;
      }
      Column settled = byValues(column);
      columns.add(settled);
      if (!undeclared && !settled.type().kind().isDateOrTimestamp()) {
        notes.add(
            "The SQLite column \"%s\" holds values that are not %s, so it is read as %s."
                .formatted(column.name(), column.type(), settled.type()));
      }
    }
    // Any text column may be COLLATE NOCASE, and the catalog does not say which.
    columns.replaceAll(
        column -> column.type().kind() == Kind.TEXT ? column.with(Column.Trait.COLLATED) : column);
    // Keep only the unique keys that stay unique after conversion. To a SQLite index, 1 and '1'
    // differ, as do two formats of one time, but in a destination they are equal.
    List<List<String>> unique = declared.uniqueKeys().stream().filter(plain::containsAll).toList();
    TableSchema schema =
        new TableSchema(columns, declared.primaryKey(), unique, declared.indexed(), 0);
    return new SourceTable(relation, schema, notes, SourceTable.SourceFiles.NONE);
  }

  private Column byValues(Column column) {
    List<Kind> candidates = new ArrayList<>();
    if (column.type().kind().isDateOrTimestamp()) {
      candidates.addAll(List.of(Kind.TIMESTAMP, Kind.TIMESTAMPTZ));
    }
    if (has(DIALECT.quote(column) + " IS NOT NULL")) {
      candidates.addAll(List.of(Kind.BIGINT, Kind.DOUBLE, Kind.BYTES));
    }
    return candidates.stream()
        .map(kind -> column.withType(DIALECT.type(kind)))
        .filter(candidate -> !has(doesNotFit(candidate)))
        .findFirst()
        .orElse(column.withType(DIALECT.type(Kind.TEXT)));
  }

  private boolean has(String condition) {
    return engine.exists(relation + " AS source", condition);
  }

  private static String doesNotFit(Column column) {
    String value = DIALECT.quote(column);
    ColumnType type = column.type();
    String form = SqliteFunctions.FORM + "(%1$s)";
    String asItIs = "typeof(%1$s) = 'text' AND %1$s = " + type.cast("%1$s");
    if (SqliteDialect.isTextDecimal(type)) {
      return doesNotFit(value, asItIs);
    }
    String fits =
        switch (type.kind()) {
          case BOOLEAN -> "typeof(%1$s) = 'integer' AND %1$s IN (0, 1)";
          case BIGINT -> "typeof(%1$s) = 'integer'";
          case DOUBLE ->
              "typeof(%1$s) = 'real' OR (typeof(%1$s) = 'integer' AND %1$s BETWEEN -"
                  + EXACT_IN_DOUBLE
                  + " AND "
                  + EXACT_IN_DOUBLE
                  + ")";
          case DECIMAL ->
              "(typeof(%1$s) = 'integer' OR (typeof(%1$s) = 'real' AND round(%1$s, "
                  + type.scale()
                  + ") = %1$s)) AND %1$s > -1e"
                  + (type.precision() - type.scale())
                  + " AND %1$s < 1e"
                  + (type.precision() - type.scale());
          case BYTES -> "typeof(%1$s) = 'blob'";
          case DATE -> form + " = 'DATE'";
          case TIMESTAMP -> form + " IN ('DATE', 'ZONELESS')";
          case TIMESTAMPTZ -> form + " = 'ZONED'";
          case TIME, UUID -> asItIs;
          case JSON -> "typeof(%1$s) = 'text' AND json_valid(%1$s)";
          default -> "typeof(%1$s) <> 'blob'";
        };
    return doesNotFit(value, fits);
  }

  private static String doesNotFit(String value, String fits) {
    return ("(%1$s IS NOT NULL AND (" + fits + ") IS NOT TRUE)").formatted(value);
  }
}
