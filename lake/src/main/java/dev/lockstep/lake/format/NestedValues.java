package dev.lockstep.lake.format;

import dev.lockstep.text.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** Conditions on a value and on everything in its structs, lists and maps. */
public final class NestedValues {
  private NestedValues() {}

  /**
   * Returns SQL that is true if the value or any nested value meets a condition, or empty if no
   * field has a condition.
   *
   * @param test returns the condition, if any, given a field and the SQL for its value
   */
  public static Optional<String> any(
      Field field, String value, BiFunction<Field, String, Optional<String>> test) {
    List<String> inner = new ArrayList<>();
    for (int i = 0; i < field.children().size(); i++) {
      Field child = field.children().get(i);
      if (field.form() == Field.Form.STRUCT) {
        any(child, "struct_extract_at(" + value + ", " + (i + 1) + ")", test).ifPresent(inner::add);
      } else {
        String items =
            field.form() == Field.Form.LIST
                ? value
                : (i == 0 ? "map_keys(" : "map_values(") + value + ")";
        String item = "_lockstep_item" + value.length();
        any(child, item, test)
            .ifPresent(
                condition ->
                    inner.add(
                        "len(list_filter(%s, lambda %s: %s)) > 0"
                            .formatted(items, item, condition)));
      }
    }
    List<String> all = new ArrayList<>(test.apply(field, value).stream().toList());
    if (!inner.isEmpty()) {
      all.add("(" + value + " IS NOT NULL AND " + Sql.any(inner) + ")");
    }
    return all.isEmpty() ? Optional.empty() : Optional.of(Sql.any(all));
  }
}
