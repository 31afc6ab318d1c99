package dev.lockstep.command.plan;

import dev.lockstep.engine.Feature;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.merge.KeyCheck;
import dev.lockstep.pipeline.Option;
import dev.lockstep.plan.Cursor;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import dev.lockstep.types.TableSchema;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Looks at a source table for its size, a key and a cursor.
 *
 * @param relation what to put after FROM
 */
record TableInspector(SourceEngine engine, String table, String relation, TableSchema schema) {
  /**
   * An estimate of this many rows is trusted without counting, because the table is large even if
   * the estimate is far off.
   */
  private static final long TRUSTED_ESTIMATE_ROWS = 2_000_000;

  /**
   * Every run reads the rows whose cursor is NULL, so at most one row in this many may have a NULL
   * cursor.
   */
  private static final int ROWS_PER_NULL = 10;

  private static final Pattern CHANGED =
      Pattern.compile(
          ".*\\b(upd|modif|mod\\b|chang|edit|mtime|lastmod|lastupd|write date|actualiz|cambio).*");
  private static final Pattern CREATED =
      Pattern.compile(".*\\b(crea|insert|added|ctime|alta\\b).*");
  private static final Pattern PERSON = Pattern.compile(".*\\b(by|user|por|usuario)\\b.*");

  /** How many rows a table has. */
  record Size(long rows, boolean estimated) {
    @Override
    public String toString() {
      return (estimated ? "About " : "") + Words.count(rows, "row");
    }
  }

  Size size() {
    return schema.estimatedRows() >= TRUSTED_ESTIMATE_ROWS
        ? new Size(schema.estimatedRows(), true)
        : new Size(
            engine.count("SELECT " + engine.dialect().count("*") + " FROM " + source()), false);
  }

  private String source() {
    return engine.dialect().aliased(relation, "source", schema.columns());
  }

  /** The primary key, or else a unique index, that identifies every row. */
  ColumnChoice declaredKey() {
    List<List<String>> candidates = new ArrayList<>(schema.uniqueKeys());
    candidates.sort(
        Comparator.<List<String>>comparingInt(List::size).thenComparing(List::toString));
    if (!schema.primaryKey().isEmpty()) {
      candidates.add(0, schema.primaryKey());
    }
    return firstValidKey(candidates, "It has no primary key or unique index.");
  }

  /**
   * Returns the declared key. If there is none, looks for a column that is named like an id and is
   * unique and never NULL.
   */
  ColumnChoice key() {
    ColumnChoice declared = declaredKey();
    if (declared.isFound()) {
      return declared;
    }
    String owner = words(table).replace(" ", "");
    List<List<String>> named =
        Columns.names(schema.columns()).stream()
            .filter(
                name -> {
                  String plain = words(name).replace(" ", "");
                  String rest = plain.replaceFirst("^id|id$", "");
                  return !rest.equals(plain)
                      && (rest.isEmpty()
                          || (owner.startsWith(rest) && owner.length() - rest.length() <= 2));
                })
            .map(List::of)
            .toList();
    return firstValidKey(named, declared.evidence());
  }

  /** Accepts these columns as the key if they identify every row. */
  ColumnChoice validKey(List<String> names) {
    return firstValidKey(names.isEmpty() ? List.of() : List.of(names), "");
  }

  /** Returns the key with which to continue scd2 history: the suggested one, if that is valid. */
  List<String> keyForHistory(List<String> suggested) {
    ColumnChoice key = validKey(suggested).or(this::key);
    if (!key.isFound()) {
      throw Errors.refused(
          "The destination's table holds scd2 history, but no key was found to continue that history. Add the table to the file yourself, with strategy: scd2 and a key.");
    }
    return key.columns();
  }

  private ColumnChoice firstValidKey(List<List<String>> candidates, String otherwise) {
    List<String> faults = new ArrayList<>();
    for (List<String> names : candidates) {
      List<Column> key = Columns.named(schema.columns(), names, Option.KEY);
      Optional<String> fault = fault(key);
      if (fault.isEmpty()) {
        String proof =
            names.equals(schema.primaryKey())
                ? "is the primary key"
                : schema.provesUnique(names)
                    ? "has a unique index, and is never NULL"
                    : "was found unique and never NULL";
        return new ColumnChoice(
            names, "The key (%s) %s.".formatted(String.join(", ", names), proof));
      }
      faults.add("(%s) is no key: %s.".formatted(String.join(", ", names), fault.get()));
    }
    return ColumnChoice.none(faults.isEmpty() ? otherwise : faults.get(0));
  }

  private Optional<String> fault(List<Column> key) {
    KeyCheck check = new KeyCheck(engine, key);
    if (key.stream().anyMatch(part -> part.type().kind().isFloat())) {
      return Optional.of("it is floating point");
    }
    Optional<String> nulls =
        Columns.areNeverNull(key)
            ? Optional.empty()
            : check
                .nullRows(relation)
                .map(fault -> "it is NULL in " + Words.count(fault.rows(), "row"));
    return nulls.isPresent() || schema.provesUnique(Columns.names(key))
        ? nulls
        : check
            .duplicateRows(relation)
            .map(fault -> "it has " + Words.count(fault.rows(), "repeat"));
  }

  /**
   * Looks for a cursor: a row version column, or else a time column with a name like updated_at. A
   * creation time alone would miss every update.
   */
  ColumnChoice cursor() {
    for (Column column : schema.columns()) {
      if (engine.dialect().isRowVersion(column.type())) {
        return cursor(List.of(column));
      }
    }
    List<Column> created = times(CREATED);
    ColumnChoice refused =
        ColumnChoice.none(
            "No time column has a name like updated_at, which would suggest that it changes"
                + " with the row.");
    for (Column changed : times(CHANGED)) {
      ColumnChoice alone = cursor(List.of(changed));
      ColumnChoice choice =
          alone.isFound() || created.isEmpty() || created.contains(changed)
              ? alone
              : cursor(List.of(changed, created.get(0)));
      // A column that is NULL in every row is not being maintained, so falling back on the creation
      // time does not make it usable.
      if (choice.isFound()
          && (alone.isFound()
              || engine.exists(source(), engine.dialect().quote(changed) + " IS NOT NULL"))) {
        return alone.isFound()
            ? alone
            : new ColumnChoice(choice.columns(), alone.evidence() + " " + choice.evidence());
      }
      refused = alone;
    }
    return refused;
  }

  /** Accepts these columns as the cursor if they have a value in nearly every row. */
  ColumnChoice cursor(List<Column> columns) {
    Cursor cursor = Cursor.of(engine.dialect(), columns);
    Cursor.Population population =
        cursor.isNeverNull() ? new Cursor.Population(1, 0) : cursor.population(engine, relation);
    String state = population.nulls() == 0 ? "has a value in every row" : "is " + population;
    boolean lacksIndex =
        !engine.dialect().has(Feature.COLUMNAR)
            && !schema.indexed().containsAll(Columns.names(columns));
    if (population.nulls() * ROWS_PER_NULL > population.rows()) {
      return ColumnChoice.none("The cursor (%s) %s.".formatted(cursor.name(), state));
    }
    return new ColumnChoice(
        Columns.names(columns),
        "The cursor (%s) %s%s."
            .formatted(
                cursor.name(), state, lacksIndex ? "; index it, or each run scans the table" : ""));
  }

  /**
   * Returns the possible time columns whose names match: timestamps, then dates, then text, and
   * indexed ones first within each group.
   */
  private List<Column> times(Pattern name) {
    return schema.columns().stream()
        .filter(
            column ->
                column.type().kind().isDateOrTimestamp()
                    || (column.type().kind() == Kind.TEXT
                        && !PERSON.matcher(words(column.name())).matches()))
        .filter(column -> engine.dialect().canBeCursor(column.type()))
        .filter(column -> name.matcher(words(column.name())).matches())
        .sorted(
            Comparator.comparing((Column column) -> column.type().kind() == Kind.TEXT)
                .thenComparing(column -> column.type().kind() == Kind.DATE)
                .thenComparing(column -> !schema.indexed().contains(column.name())))
        .toList();
  }

  /** Whether a column has a name like updated_at. */
  static boolean soundsLikeChangeTime(Column column) {
    return CHANGED.matcher(words(column.name())).matches();
  }

  /** "last modified at", from LastModifiedAt or last_modified_at. */
  private static String words(String name) {
    return name.replaceAll("(\\p{Ll})(\\p{Lu})", "$1 $2")
        .replaceAll("[^\\p{L}\\d]+", " ")
        .toLowerCase(Locale.ROOT);
  }
}
