package dev.lockstep.warehouse.bigquery;

import dev.lockstep.engine.ColumnMapping;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.MergeSyntax;
import dev.lockstep.sql.TextValues;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** GoogleSQL, as BigQuery has it. */
final class BigQueryDialect implements Dialect {
  static final BigQueryDialect INSTANCE = new BigQueryDialect();

  private static final int LONGEST_COLUMN_NAME = 300;
  private static final int LONGEST_LIST = 100_000;
  private static final Pattern NOT_IN_COLUMN_NAMES =
      Pattern.compile("[^\\p{L}\\p{N}\\p{Pc}\\p{Pd}\\p{M}&%=+:'<>#| ]");
  private static final Pattern RESERVED_START =
      Pattern.compile(
          "(?i)_(PARTITION|TABLE_|FILE_|ROW_TIMESTAMP|_ROOT__|COLIDENTIFIER|CHANGE_(TYPE|TIMESTAMP|SEQUENCE_NUMBER))");

  private BigQueryDialect() {}

  @Override
  public String name() {
    return BigQueryTypes.ENGINE;
  }

  @Override
  public Set<Feature> features() {
    return Set.of(Feature.HASH_JOIN, Feature.CASTS_TO_NULL, Feature.UNCHECKED_LENGTHS);
  }

  @Override
  public ColumnType type(Kind kind, int precision, int scale) {
    return BigQueryTypes.of(kind, precision, scale);
  }

  /** A list becomes JSON text, because an ARRAY can neither be NULL nor hold one. */
  @Override
  public ColumnType stagingType(ColumnType source) {
    Kind element = source.element();
    return element == null
        ? Dialect.super.stagingType(source)
        : TextValues.listIn(type(Kind.JSON), element);
  }

  @Override
  public ColumnMapping mapping(ColumnType type) {
    return BigQueryMappings.of(this, type);
  }

  /** Each forbidden character becomes "_", and a reserved start gets an "f" before it. */
  @Override
  public String columnName(String name) {
    String allowed = NOT_IN_COLUMN_NAMES.matcher(name).replaceAll("_");
    String whole = RESERVED_START.matcher(allowed).lookingAt() ? "f" + allowed : allowed;
    int length = Math.min(LONGEST_COLUMN_NAME, whole.codePointCount(0, whole.length()));
    return whole.substring(0, whole.offsetByCodePoints(0, length));
  }

  @Override
  public String foldedName(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  @Override
  public String quote(String name) {
    return quoted(name, '`');
  }

  @Override
  public String literal(String text) {
    return quoted(text, '\'');
  }

  /** Names and texts have the same escapes, and may hold no line break. */
  private static String quoted(String text, char quote) {
    StringBuilder quoted = new StringBuilder().append(quote);
    for (int at = 0; at < text.length(); at++) {
      char character = text.charAt(at);
      if (character < ' ') {
        quoted.append("\\x").append(HexFormat.of().toHexDigits((byte) character));
      } else {
        quoted.append(character == quote || character == '\\' ? "\\" : "").append(character);
      }
    }
    return quoted.append(quote).toString();
  }

  /** In {@code SELECT `source` FROM t AS source}, GoogleSQL selects the row, and not its column. */
  @Override
  public String aliased(String relation, String alias, List<Column> columns) {
    boolean hides = Columns.names(columns).stream().anyMatch(alias::equalsIgnoreCase);
    return aliased(relation, quote(hides ? "_lockstep_rows" : alias));
  }

  /** A subquery's own columns come before an outer alias. It would skip no partition, though. */
  @Override
  public String ignoringAlias(String alias, String condition) {
    return Pattern.compile("(?i)\\b" + alias + "\\b").matcher(condition).find()
        ? "(SELECT " + condition + " FROM UNNEST([" + alias + "]))"
        : condition;
  }

  /** The subquery shows none of its table's columns, since one could hide an outer alias. */
  @Override
  public Optional<String> isIn(List<String> values, String query) {
    List<String> matches =
        IntStream.range(0, values.size())
            .mapToObj(part -> values.get(part) + " = " + MergeSyntax.keyPart(part))
            .toList();
    return Optional.of("EXISTS (SELECT 1 FROM (" + query + ") WHERE " + Sql.all(matches) + ")");
  }

  /**
   * A bound must fail if it is invalid. As NULL, which a type's own cast gives, it would select no
   * row.
   */
  @Override
  public String keyLiteral(String text, ColumnType type) {
    return "CAST(" + literal(text) + " AS " + BigQueryTypes.withoutSize(type) + ")";
  }

  @Override
  public String cursorLiteral(CursorValue value) {
    return value.kind() == Kind.DECIMAL
        ? Dialect.super.cursorLiteral(value)
        : type(value.kind()) + " " + literal(value.inMicroseconds().toString());
  }

  @Override
  public List<ColumnType> typesOfNullCursor() {
    return Stream.of(Kind.TIMESTAMP, Kind.TIMESTAMPTZ, Kind.DATE, Kind.BIGINT)
        .map(this::type)
        .toList();
  }

  /** A statement holds a million characters, and may have a list for each column of a key. */
  @Override
  public String inList(Column column, List<String> literals) {
    String list = Dialect.super.inList(column, literals);
    return list.length() > LONGEST_LIST ? "1 = 1" : list;
  }

  @Override
  public String bytewise(String text) {
    return "COLLATE(" + text + ", '')";
  }

  @Override
  public String matches(String text, String pattern) {
    return "REGEXP_CONTAINS(" + bytewise(text) + ", " + literal("(?s)^(" + pattern + ")$") + ")";
  }

  @Override
  public String regexpRemove(String text, String pattern) {
    return "REGEXP_REPLACE(" + text + ", " + pattern + ", '')";
  }

  @Override
  public String substringBefore(String text, String character) {
    return "SPLIT(" + text + ", " + character + ")[SAFE_OFFSET(0)]";
  }

  @Override
  public String joined(List<String> texts) {
    return "ARRAY_TO_STRING([" + String.join(", ", texts) + "], '|')";
  }

  @Override
  public String digest(String text) {
    return "TO_HEX(MD5(" + text + "))";
  }

  @Override
  public String sumOfHashes(String text) {
    return "sum(CAST(FARM_FINGERPRINT(" + text + ") AS NUMERIC))";
  }

  /** A window cannot be partitioned by a float. Adding 0 turns -0 into 0. */
  @Override
  public String indexable(String exact, ColumnType type) {
    return type.kind().isFloat() ? asText(exact + " + 0") : exact;
  }

  /** A subquery after IN has one column, so several become a struct. */
  @Override
  public String isRowOf(List<String> columns, String query) {
    return Dialect.super.isRowOf(
        columns, columns.size() == 1 ? query : "SELECT AS STRUCT * FROM (" + query + ")");
  }

  /** NaN compares as false with everything, and -infinity is no cursor either. */
  @Override
  public String isFinite(String number) {
    return "ABS(CAST(" + number + " AS FLOAT64)) < 1e300";
  }

  @Override
  public Optional<String> remainder(String dividend, long divisor) {
    return Optional.of("MOD(" + dividend + ", " + divisor + ")");
  }

  @Override
  public Optional<String> epochMicros(String time) {
    return Optional.of("UNIX_MICROS(CAST(" + time + " AS TIMESTAMP))");
  }
}
