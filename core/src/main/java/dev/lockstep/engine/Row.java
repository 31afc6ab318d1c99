package dev.lockstep.engine;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row of a small result, as the engine's text. */
public record Row(List<@Nullable String> values) {
  public @Nullable String textOrNull(int column) {
    return values.get(column);
  }

  public String text(int column) {
    return requireNonNull(values.get(column));
  }

  /** Returns a column as a number. NULL, such as the sum of no rows, is returned as 0. */
  public long number(int column) {
    String text = values.get(column);
    return text == null ? 0 : Long.parseLong(text);
  }

  public boolean flag(int column) {
    return text(column).regionMatches(true, 0, "t", 0, 1);
  }
}
