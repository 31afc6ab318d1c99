package dev.lockstep.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.LockstepException;
import dev.lockstep.pipeline.OnBadValue;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * Checks each value that is read. Depending on {@code on_bad_value}, a bad one either fails the run
 * with its column and key, or becomes NULL. Not thread-safe.
 */
final class ValidatedRows implements Rows {
  private final Rows rows;
  private final List<Column> columns;
  private final List<ColumnType> types;
  private final BadValuePolicy badValuePolicy;
  private final ValueLimit[] limits;

  /**
   * The index of the column that describes a row's bad values, or -1 if a bad value fails the run.
   */
  private final int faultColumn;

  private final boolean[] isNulled;
  private String faults = "";

  ValidatedRows(Rows rows, ReadRequest request, List<ColumnType> types, Dialect destination) {
    this.rows = rows;
    this.columns = request.columns();
    this.types = types;
    this.badValuePolicy = request.badValuePolicy();
    this.limits =
        types.stream().map(type -> destination.mapping(type).limit()).toArray(ValueLimit[]::new);
    this.faultColumn = badValuePolicy.policy() == OnBadValue.FAIL ? -1 : types.size() - 1;
    this.isNulled = new boolean[types.size()];
  }

  @Override
  public boolean next() {
    boolean more = rows.next();
    if (more && faultColumn >= 0) {
      // The source query may already have replaced bad values and described them here.
      faults = rows.isNull(faultColumn) ? "" : new String(rows.asBytes(faultColumn), UTF_8);
      for (int column = 0; column < faultColumn; column++) {
        screen(column);
      }
    }
    return more;
  }

  private void screen(int column) {
    isNulled[column] = false;
    try {
      if (!rows.isNull(column)) {
        throwIfBad(
            column,
            switch (JavaType.of(types.get(column))) {
              case LONG -> limits[column].violation(rows.asLong(column));
              case DOUBLE -> limits[column].violation(rows.asDouble(column));
              case BYTES, TEXT -> limits[column].violation(rows.asBytes(column));
            });
      }
    } catch (BadValueException bad) {
      if (badValuePolicy.policy() == OnBadValue.SET_NULL
          && (badValuePolicy.key().contains(column) || badValuePolicy.version() == column)) {
        throw badValueError(column, bad);
      }
      isNulled[column] = true;
      faults +=
          "The column \""
              + columns.get(column).name()
              + "\" holds \""
              + bad.value()
              + "\", "
              + bad.reason()
              + ". ";
    }
  }

  private void throwIfBad(int column, @Nullable String objection) {
    if (objection != null) {
      throw new BadValueException(ValueFormatter.of(rows, column, types.get(column)), objection);
    }
  }

  private LockstepException badValueError(int column, BadValueException bad) {
    StringJoiner key = new StringJoiner(" ", ", at ", "").setEmptyValue("");
    badValuePolicy
        .key()
        .forEach(part -> key.add(columns.get(part).name() + "=" + Words.key(text(part))));
    return Errors.refused(
        "The column \"%s\" holds \"%s\", %s%s. %s",
        columns.get(column).name(),
        Words.value(bad.value()),
        bad.reason(),
        key,
        faultColumn < 0 ? OnBadValue.NEXT_STEP : OnBadValue.NOT_FOR_KEYS);
  }

  private @Nullable String text(int column) {
    try {
      return rows.isNull(column)
          ? null
          : ValueFormatter.of(rows, column, types.get(column)).replace("\0", "\\0");
    } catch (BadValueException bad) {
      return bad.value();
    }
  }

  @Override
  public boolean isNull(int column) {
    return column == faultColumn ? faults.isEmpty() : isNulled[column] || rows.isNull(column);
  }

  // The three getters repeat one shape, because sharing it would box every value that is read.

  @Override
  public long asLong(int column) {
    try {
      long value = rows.asLong(column);
      throwIfBad(column, limits[column].violation(value));
      return value;
    } catch (BadValueException bad) {
      throw badValueError(column, bad);
    }
  }

  @Override
  public double asDouble(int column) {
    try {
      double value = rows.asDouble(column);
      throwIfBad(column, limits[column].violation(value));
      return value;
    } catch (BadValueException bad) {
      throw badValueError(column, bad);
    }
  }

  @Override
  public byte[] asBytes(int column) {
    if (column == faultColumn) {
      return faults.getBytes(UTF_8);
    }
    try {
      byte[] value = rows.asBytes(column);
      throwIfBad(column, limits[column].violation(value));
      return value;
    } catch (BadValueException bad) {
      throw badValueError(column, bad);
    }
  }

  @Override
  public void close() {
    rows.close();
  }
}
