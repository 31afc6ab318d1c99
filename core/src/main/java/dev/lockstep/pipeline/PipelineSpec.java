package dev.lockstep.pipeline;

import dev.lockstep.text.Errors;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;

/**
 * A pipeline as written, before wildcards are expanded.
 *
 * @param entries the file's tables by name or wildcard, in its order; empty if there is no file
 * @param overrides options that win over the file's
 */
public record PipelineSpec(
    Options defaults,
    Map<String, Options> entries,
    Options overrides,
    List<String> included,
    List<String> excluded,
    ReportTargets reportTargets,
    StorageSettings storage) {
  public static final PipelineSpec EMPTY =
      new PipelineSpec(
          Options.NONE,
          Map.of(),
          Options.NONE,
          List.of(),
          List.of(),
          ReportTargets.NONE,
          StorageSettings.NONE);

  public PipelineSpec including(List<String> names) {
    return new PipelineSpec(
        defaults, entries, overrides, joined(included, names), excluded, reportTargets, storage);
  }

  public PipelineSpec excluding(List<String> names) {
    return new PipelineSpec(
        defaults, entries, overrides, included, joined(excluded, names), reportTargets, storage);
  }

  public PipelineSpec overriding(String name, List<String> values) {
    Setting setting = new Setting(values, Setting.Level.OVERRIDE, "", Path.of("").toAbsolutePath());
    Options changed = overrides.with(Option.parse(name), setting);
    return new PipelineSpec(defaults, entries, changed, included, excluded, reportTargets, storage);
  }

  public PipelineSpec withStorage(StorageSettings other) {
    return new PipelineSpec(defaults, entries, overrides, included, excluded, reportTargets, other);
  }

  private static List<String> joined(List<String> first, List<String> second) {
    List<String> all = new ArrayList<>(first);
    all.addAll(second);
    return List.copyOf(all);
  }

  /** Every entry with its full options. Without a file, the selected names are the entries. */
  public List<TableSpec> declared() {
    Collection<String> names = entries.isEmpty() ? new LinkedHashSet<>(included) : entries.keySet();
    if (names.isEmpty()) {
      throw Errors.usage("No table is named. Give --table NAME, or --table '*' for all.");
    }
    List<TableSpec> tables = new ArrayList<>();
    for (String name : names) {
      Options own = entries.getOrDefault(name, Options.NONE);
      tables.add(new TableSpec(name, defaults.overriddenBy(own).overriddenBy(overrides)));
    }
    return tables;
  }

  /** Returns a pipeline that selects all tables if this one names none. */
  public PipelineSpec orAllTables() {
    return entries.isEmpty() && included.isEmpty() ? including(List.of("*")) : this;
  }
}
