package dev.lockstep.lake.files.values;

import dev.lockstep.connector.TypeHints;
import dev.lockstep.lake.files.input.Convention;
import dev.lockstep.pipeline.OnBadValue;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What is known about one column from the options, the destination and all files so far. Facts from
 * files are kept in the table's state as short strings. Those strings are a stored format, and
 * contain the constant names of {@link Kind} and {@link Convention}. Not thread-safe.
 */
public final class ColumnFacts {
  /** Followed by the kind that the column's values suggested. */
  private static final String GUESSED = "guessed ";

  /** The column's first files were loaded by a release that did not record these facts. */
  private static final String UNRECORDED = "unrecorded";

  /** Followed by the largest number of digits seen before the decimal point. */
  private static final String DIGITS = "digits ";

  /** Followed by the largest number of digits seen after the decimal point in CSV. */
  private static final String PLACES = "places ";

  // The two parts of a KeyFormat, each followed by its text, if there is any.
  private static final String KEY_SEPARATOR = "key separator ";
  private static final String KEY_ENDING = "key ending ";

  private static final String CURRENCY = "currency ";

  /** The scale that a column needs to hold an ambiguous number such as 1.234 as a fraction. */
  private static final int AMBIGUOUS_SCALE = 3;

  private final String name;
  private final TypeHints hints;
  private final Set<String> storedFacts;
  private final @Nullable ColumnType targetType;
  private final boolean key;
  private final boolean declared;
  private final @Nullable Kind guess;
  private boolean hasLargeFloat;
  private boolean hasLargeInteger;

  ColumnFacts(String name, TypeHints hints, Collection<String> stored) {
    this.name = name;
    this.hints = hints;
    this.storedFacts = new TreeSet<>(stored);
    this.key = hints.isKey(name);
    this.declared = hints.isDeclared(name);
    ColumnType type = hints.type(name).orElse(null);
    boolean open =
        storedFacts.contains(TypeHints.UNTYPED)
            && type != null
            && type.kind() == Kind.TEXT
            && mayRetype();
    this.targetType = open ? null : type;
    this.guess = targetType == null || declared ? null : guess(targetType);
    if (hints.replacesRows()) {
      conventions().forgetAssumptions();
    }
  }

  /** The facts of a column that was written by a release that recorded none. */
  static List<String> unrecorded() {
    return List.of(UNRECORDED);
  }

  /**
   * The kind that was inferred for the column, if any. A numeric column without recorded facts
   * counts as inferred if inference could have given its type, or if it is a key, because a misread
   * key overwrites another row.
   */
  private @Nullable Kind guess(ColumnType type) {
    boolean likely =
        type.kind() == Kind.BIGINT
            || (type.kind() == Kind.DECIMAL && type.precision() == ColumnType.MAX_PORTABLE_DIGITS)
            || (key && type.kind().isNumber());
    if (likely && storedFacts.contains(UNRECORDED)) {
      return type.kind();
    }
    return Arrays.stream(Kind.values())
        .filter(kind -> storedFacts.contains(GUESSED + kind.name()))
        .findFirst()
        .orElse(null);
  }

  List<String> storedFacts() {
    return List.copyOf(storedFacts);
  }

  public String name() {
    return name;
  }

  public boolean isKey() {
    return key;
  }

  /** Whether it is the version column and the {@code types} option does not declare its type. */
  boolean isUndeclaredVersion() {
    return !declared && hints.isVersion(name);
  }

  /** Whether the column is copied or affects which rows are written. */
  boolean isUsed() {
    return hints.uses(name);
  }

  /** Whether {@code on_bad_value} handles a value that does not fit, instead of failing the run. */
  boolean toleratesBadValues() {
    return hints.options().onBadValue() != OnBadValue.FAIL;
  }

  /** The declared or stored kind that its values must fit; null if the kind is to be inferred. */
  public @Nullable Kind targetKind() {
    return targetType == null ? null : targetType.kind();
  }

  /** The scale of the declared or stored type; 0 if there is none. */
  int scale() {
    return targetType == null ? 0 : targetType.scale();
  }

  /** Whether the stored type was inferred from earlier files and its kind passes the test. */
  public boolean isGuessed(Predicate<Kind> test) {
    return guess != null && test.test(guess);
  }

  /** Whether it is a key that was guessed to be whole numbers. */
  public boolean isGuessedWholeKey() {
    return key && scale() == 0 && isGuessed(Kind::isNumber);
  }

  /** Whether the destination has it as a placeholder text column, because it had no values yet. */
  boolean isPlaceholder() {
    return targetType == null && hints.type(name).isPresent();
  }

  /** Whether the options let its stored type be replaced. */
  boolean mayRetype() {
    return hints.mayRetype(name);
  }

  /** Records the kind that this batch's values have; null if there are none. */
  void recordKind(@Nullable Kind kind) {
    if (kind != null) {
      storedFacts.remove(TypeHints.UNTYPED);
    }
    if (targetType == null) {
      storedFacts.removeIf(phrase -> phrase.startsWith(GUESSED));
      storedFacts.add(kind == null ? TypeHints.UNTYPED : GUESSED + kind.name());
    }
  }

  /** Records this batch's most digits before the point, and returns the maximum of all batches. */
  int wholeDigits(int found) {
    return recordMax(DIGITS, found);
  }

  /** The most digits after the point that the numbers of earlier files had. */
  int places() {
    return valueOf(PLACES).map(Integer::parseInt).orElse(scale());
  }

  void places(int found) {
    recordMax(PLACES, Math.max(found, places()));
  }

  private int recordMax(String start, int found) {
    int most = Math.max(found, valueOf(start).map(Integer::parseInt).orElse(0));
    replace(start, String.valueOf(most));
    return most;
  }

  private void replace(String start, String value) {
    storedFacts.removeIf(phrase -> phrase.startsWith(start));
    if (!value.isEmpty()) {
      storedFacts.add(start + value);
    }
  }

  public String keySeparator() {
    return valueOf(KEY_SEPARATOR).orElse("");
  }

  public String keyEnding() {
    return valueOf(KEY_ENDING).orElse("");
  }

  void keyFormat(String separator, String ending) {
    replace(KEY_SEPARATOR, separator);
    replace(KEY_ENDING, ending);
  }

  Optional<String> currency() {
    return valueOf(CURRENCY);
  }

  void currency(String sign) {
    storedFacts.add(CURRENCY + sign);
  }

  private Optional<String> valueOf(String start) {
    return storedFacts.stream()
        .filter(phrase -> phrase.startsWith(start))
        .map(phrase -> phrase.substring(start.length()))
        .findFirst();
  }

  public ColumnConventions conventions() {
    return new ColumnConventions(storedFacts, isUsed());
  }

  /**
   * Whether 1.234 may be read as a fraction by default. If the column's first files have no
   * recorded facts, that is allowed only if the column is a float or has a scale of at least three.
   */
  public boolean allowsDefaultPoint() {
    return targetType == null
        || isRecorded()
        || targetType.kind().isFloat()
        || targetType.scale() >= AMBIGUOUS_SCALE;
  }

  /** Whether the facts cover all the files that its stored values came from. */
  boolean isRecorded() {
    return !storedFacts.contains(UNRECORDED);
  }

  /** Notes how the batch writes a whole number that a double may not hold. This is not stored. */
  void noteLargeNumber(boolean isFloat) {
    hasLargeFloat |= isFloat;
    hasLargeInteger |= !isFloat;
  }

  /** Whether all such numbers were written as floats, like 6.02e23, and so mean the nearest one. */
  boolean largeNumbersAreFloats() {
    return hasLargeFloat && !hasLargeInteger;
  }
}
