package dev.lockstep.sql.jdbc;

import static java.util.Objects.requireNonNull;

import dev.lockstep.engine.BadValueException;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Rows;
import dev.lockstep.sql.JdbcSession;
import dev.lockstep.types.ColumnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Rows whose values are read as the Java objects that {@link JdbcValues} converts. Not thread-safe.
 */
public abstract class ObjectRows implements Rows {
  /** The current row. A {@link BadValueException} stands for a value that could not be read. */
  protected final @Nullable Object[] values;

  protected final ColumnType[] declared;
  private final ColumnType[] landing;
  private final ReadRequest request;
  private long count;

  protected ObjectRows(ReadRequest request, List<ColumnType> as) {
    this.request = request;
    this.declared = JdbcSession.types(request.columns()).toArray(new ColumnType[0]);
    this.landing = as.toArray(new ColumnType[0]);
    this.values = new Object[declared.length];
  }

  /** Reads the next row into {@link #values}, or returns false after the last. */
  protected abstract boolean fetch();

  /** How many rows have been fetched. */
  protected final long count() {
    return count;
  }

  @Override
  public final boolean next() {
    boolean hasRow = fetch();
    if (hasRow && ++count % JdbcSession.PROGRESS_ROWS == 0) {
      request.progress().accept(count);
    }
    return hasRow;
  }

  @Override
  public final boolean isNull(int column) {
    return values[column] == null;
  }

  private Object value(int column) {
    Object value = requireNonNull(values[column]);
    if (value instanceof BadValueException bad) {
      throw bad;
    }
    return value;
  }

  @Override
  public final long asLong(int column) {
    return JdbcValues.asLong(value(column), declared[column], landing[column]);
  }

  @Override
  public final double asDouble(int column) {
    return JdbcValues.asDouble(value(column), landing[column]);
  }

  @Override
  public final byte[] asBytes(int column) {
    return JdbcValues.asBytes(value(column), declared[column], landing[column]);
  }
}
