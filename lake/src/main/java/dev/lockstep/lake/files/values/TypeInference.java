package dev.lockstep.lake.files.values;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.connector.TypeHints;
import dev.lockstep.engine.Dialect;
import dev.lockstep.lake.files.values.TextProfile.ColumnProfile;
import dev.lockstep.lake.files.values.TextProfile.ValueClass;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives a text column a type if every one of its values clearly has that type. Any other column
 * stays text, as written.
 */
public final class TypeInference {
  /** The largest scale that every destination supports. MySQL sets this limit. */
  private static final int MAX_PORTABLE_SCALE = 30;

  private final TextProfile profile;
  private final TypeHints hints;
  private final Dialect dialect;
  private final Map<String, ColumnType> types = new HashMap<>();
  private final Set<String> retyped = new HashSet<>();

  /**
   * Refuses values that contradict an earlier guess, where no wider type holds both.
   *
   * @param fixed the kinds that the files themselves give some columns
   * @param untyped whether the format leaves open if 1.10 is a number or a code, as CSV does
   */
  public TypeInference(
      TextProfile profile,
      TypeHints hints,
      Dialect dialect,
      Map<String, Kind> fixed,
      boolean untyped) {
    this.profile = profile;
    this.hints = hints;
    this.dialect = dialect;
    for (ColumnProfile column : profile.columns()) {
      Kind given = fixed.get(column.name());
      types.put(column.name(), given == null ? infer(column) : dialect.type(given));
    }
    if (untyped) {
      new TrailingZeroCheck(profile, hints)
          .codes(
              profile.columns().stream()
                  .filter(column -> column.values() > 0 && type(column).kind() == Kind.DECIMAL)
                  .toList())
          .forEach(column -> types.put(column.name(), dialect.type(Kind.TEXT)));
    }
  }

  private ColumnType type(ColumnProfile column) {
    return requireNonNull(types.get(column.name()));
  }

  private ColumnType infer(ColumnProfile column) {
    if (column.valueClasses() == 0) {
      return withoutValues(column.facts().targetKind());
    } else if (needsDouble(column)) {
      return dialect.type(Kind.DOUBLE);
    } else if (column.hasOnly(ValueClass.NUMBER, ValueClass.FRACTION, ValueClass.AMBIGUOUS)) {
      return number(column);
    } else if (column.facts().isGuessed(Kind::isNumber)) {
      // The destination would store true as 1, but refuses the word.
      return dialect.type(Kind.TEXT);
    } else if (column.valueClasses() == (ValueClass.DATE.bit() | ValueClass.TIMESTAMP.bit())) {
      return dialect.type(Kind.TIMESTAMP);
    }
    return dialect.type(
        Stream.of(ValueClass.DATE, ValueClass.TIMESTAMP, ValueClass.TIMESTAMPTZ, ValueClass.BOOLEAN)
            .filter(column::hasOnly)
            .map(valueClass -> Kind.valueOf(valueClass.name()))
            .findFirst()
            .orElse(Kind.TEXT));
  }

  /**
   * The type of a column without values. A cursor or a condition still needs it to be comparable.
   */
  private ColumnType withoutValues(@Nullable Kind bound) {
    if (bound == null || !TextProfile.isInferred(bound)) {
      return dialect.type(Kind.TEXT);
    }
    return dialect.type(bound.isNumber() ? Kind.BIGINT : bound);
  }

  private ColumnType number(ColumnProfile column) {
    if (column.scale() > 0 && column.facts().targetKind() == null && column.facts().isKey()) {
      // As numbers, the codes 4300.1 and 4300.10 would be one key.
      return dialect.type(Kind.TEXT);
    }
    int digits = column.whole() + column.scale();
    return column.scale() == 0 && digits <= ColumnType.LONG_DIGITS
        ? dialect.type(Kind.BIGINT)
        : dialect.type(
            Kind.DECIMAL,
            column.scale() > 0 ? hints.precisionFor(digits) : ColumnType.inferredPrecision(digits),
            column.scale());
  }

  /** Whether no decimal holds the numbers of all files so far, and a double holds each exactly. */
  private boolean needsDouble(ColumnProfile column) {
    ColumnFacts facts = column.facts();
    Kind bound = facts.targetKind();
    boolean open =
        bound == null
            || (bound.isExactNumber() && facts.isGuessed(Kind::isNumber) && facts.mayRetype());
    if (!open
        || facts.isKey()
        || !column.hasOnly(
            ValueClass.NUMBER,
            ValueClass.FRACTION,
            ValueClass.AMBIGUOUS,
            ValueClass.NON_STANDARD)) {
      return false;
    }
    // A number keeps its exponent only if no decimal holds it.
    int scale = Math.max(column.scale(), facts.scale());
    boolean overflows =
        column.has(ValueClass.NON_STANDARD)
            || (facts.wholeDigits(column.whole()) + scale > ColumnType.MAX_PORTABLE_DIGITS
                && scale > 0)
            || scale > MAX_PORTABLE_SCALE;
    return overflows
        && profile.fitsDouble(column)
        && (bound == null || hints.valuesFit(column.name(), Kind.DOUBLE));
  }

  /** The columns without a declared or stored type that can only be text. */
  public Set<String> newTextColumns() {
    return profile.columns().stream()
        .filter(column -> column.facts().targetKind() == null && type(column).kind() == Kind.TEXT)
        .map(ColumnProfile::name)
        .collect(Collectors.toSet());
  }

  /** Records the types in the columns' facts, once they are final. Refuses one that is unsafe. */
  public void recordTypes() {
    for (ColumnProfile column : profile.columns()) {
      ColumnFacts facts = column.facts();
      Kind kind = type(column).kind();
      new TextOrderCheck(profile, hints).check(column, kind);
      if (facts.isPlaceholder() && kind != Kind.TEXT && hints.hasValues(column.name())) {
        throw Errors.refused(
            "The column \"%s\" has values for the first time, and needs the type %s, but something else has put text into it. Set types to keep it as text, or alter it yourself.",
            column.name(), type(column));
      } else if (facts.isPlaceholder()
          ? kind != Kind.TEXT
          : facts.targetKind() != null && kind == Kind.DOUBLE) {
        retyped.add(column.name());
      }
      facts.recordKind(column.values() == 0 ? null : kind);
    }
  }

  /** The columns whose type is to replace the destination's. */
  public Set<String> retyped() {
    return retyped;
  }

  /**
   * The relation with typed columns. A declared or stored kind takes priority over the inferred
   * one.
   *
   * @param others more columns of the profiled relation, to be passed on unchanged
   */
  public String relation(List<String> others) {
    List<String> list =
        Sql.each(
            profile.columns(), column -> value(column) + " AS " + dialect.quote(column.name()));
    list.addAll(others);
    return "(SELECT " + String.join(", ", list) + " FROM " + profile.texts() + ")";
  }

  private String value(ColumnProfile column) {
    String value = dialect.quote(column.name());
    ColumnType type = type(column);
    Kind kind = requireNonNullElse(column.facts().targetKind(), type.kind());
    String present = "nullif(" + value + ", '')";
    if (kind == Kind.TEXT) {
      return value;
    }
    return TextProfile.isInferred(kind) || type.kind() == Kind.JSON || type.kind() == Kind.DOUBLE
        ? type.cast(present)
        : present;
  }

  /** Warnings about the wanted new columns whose type may not be what was meant. */
  public List<String> notes() {
    return profile.columns().stream()
        .filter(
            column ->
                column.facts().targetKind() == null
                    && column.values() > 0
                    && column.facts().isUsed())
        .flatMap(column -> TypeWarnings.about(column, type(column).kind()).stream())
        .toList();
  }
}
