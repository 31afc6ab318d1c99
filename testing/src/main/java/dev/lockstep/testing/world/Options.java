package dev.lockstep.testing.world;

import dev.lockstep.Pipeline;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The table options of a run, and what the manual says that they mean. Immutable. */
record Options(Map<String, String> values) {
  static final Options NONE = new Options(Map.of());

  Options with(String name, String value) {
    Map<String, String> changed = new TreeMap<>(values);
    changed.put(name, value);
    return new Options(changed);
  }

  Options without(String... names) {
    Map<String, String> changed = new TreeMap<>(values);
    changed.keySet().removeAll(List.of(names));
    return new Options(changed);
  }

  boolean has(String name) {
    return values.containsKey(name);
  }

  /** Empty if the option is not set. */
  String get(String name) {
    return values.getOrDefault(name, "");
  }

  /** Sets {@code where} to leave out the rows with this note. */
  Options excluding(String note) {
    return with("where", allBut(note));
  }

  /** Whether {@code where} lets the row into the table. */
  boolean selects(Row row) {
    return !get("where").equals(allBut(row.note()));
  }

  private static String allBut(String note) {
    return "note <> '" + note + "'";
  }

  String strategy() {
    return values.getOrDefault("strategy", has("key") || has("cursor") ? "merge" : "replace");
  }

  boolean keepsHistory() {
    return strategy().equals("scd2");
  }

  boolean appends() {
    return strategy().equals("append");
  }

  /** Whether a sync removes the rows that a complete read lacks. */
  boolean deletesAbsentRows() {
    return keepsHistory() || strategy().equals("replace");
  }

  Pipeline applyTo(Pipeline pipeline) {
    Pipeline configured = pipeline;
    for (Map.Entry<String, String> option : values.entrySet()) {
      configured =
          option.getKey().equals("key")
              ? configured.option("key", option.getValue().split(","))
              : configured.option(option.getKey(), option.getValue());
    }
    return configured;
  }

  @Override
  public String toString() {
    return values.toString();
  }
}
