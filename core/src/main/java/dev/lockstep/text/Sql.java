package dev.lockstep.text;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** Puts SQL fragments together. */
public final class Sql {
  private Sql() {}

  /** The items' fragments with commas between them. */
  public static <T> String list(List<T> items, Function<T, String> fragment) {
    return String.join(", ", each(items, fragment));
  }

  public static <T> List<String> each(List<T> items, Function<T, String> fragment) {
    List<String> fragments = new ArrayList<>();
    for (T item : items) {
      fragments.add(fragment.apply(item));
    }
    return fragments;
  }

  /** Joins conditions with AND. An empty list gives a true condition. */
  public static String all(List<String> conditions) {
    return conditions.isEmpty() ? "1 = 1" : "(" + String.join(" AND ", conditions) + ")";
  }

  /** Joins conditions with OR. An empty list gives a false condition. */
  public static String any(List<String> conditions) {
    return conditions.isEmpty() ? "1 = 0" : "(" + String.join(" OR ", conditions) + ")";
  }
}
