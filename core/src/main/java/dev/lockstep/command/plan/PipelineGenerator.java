package dev.lockstep.command.plan;

import dev.lockstep.LockstepException;
import dev.lockstep.command.SourceTables;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Destination;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Source;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.dlt.DltDataset;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.pipeline.TableSelection;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.plan.TableTypeHints;
import dev.lockstep.read.capture.CaptureTarget;
import dev.lockstep.run.RunSettings;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Errors;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The {@code init} command: inspects a source's tables, and drafts a pipeline file for them. */
public record PipelineGenerator(PipelineSpec spec, RunSettings settings) {
  public PipelineGenerator {
    if (!spec.entries().isEmpty()) {
      throw Errors.usage(
          "init makes a pipeline file, so it takes a source and a destination, not a file.");
    }
    spec = spec.included().isEmpty() ? spec.including(List.of("*")) : spec;
  }

  /** What a destination table holds that replace would destroy. */
  private enum Content {
    HISTORY,
    /**
     * Rows that Lockstep did not write. A pipeline file that sets replace explicitly would bypass
     * the guard that protects them.
     */
    FOREIGN_ROWS
  }

  public String draft() {
    try (Connectors connectors = new Connectors(settings.memory(), spec.storage())) {
      SourceTables sources = new SourceTables(spec, connectors);
      sources.check();
      List<TableSpec> tables = TableSelection.select(spec, sources::candidates);
      if (tables.isEmpty()) {
        throw Errors.usage("No table is selected. Check --table and --exclude.");
      }
      TableSpec first = tables.get(0);
      PipelineDraft draft =
          new PipelineDraft(
              absoluteUrl(first, Option.SOURCE, connectors),
              absoluteUrl(first, Option.DESTINATION, connectors));
      Map<String, Content> contents = contents(connectors, tables);
      int added = 0;
      try (Source source = connectors.source(first.source(), null)) {
        for (TableSpec table : tables) {
          added +=
              add(draft, new CaptureTarget(table, connectors, source), contents.get(table.name()))
                  ? 1
                  : 0;
        }
      }
      if (added == 0) {
        throw Errors.refused("No table could be put into the file. The warnings say why.");
      }
      return draft.toString();
    }
  }

  /**
   * Returns the endpoint's URL with any relative path made absolute. A relative path in a pipeline
   * file is resolved against the file's folder, and where the file will be saved is not known.
   */
  private static String absoluteUrl(TableSpec table, Option option, Connectors connectors) {
    String url = table.options().text(option).orElseThrow();
    Endpoint endpoint = table.options().endpoint(option).orElseThrow();
    if (connectors
        .location(endpoint)
        .equals(connectors.location(Endpoint.parse(url, endpoint.folder().resolve("elsewhere"))))) {
      return url;
    } else if (endpoint.isFiles()) {
      return endpoint.path().toString();
    }
    String[] parts = endpoint.location().split("(?=\\?\\w+=)", 2);
    return endpoint.scheme()
        + ":"
        + new Endpoint(endpoint.scheme(), parts[0], endpoint.folder()).path()
        + (parts.length > 1 ? parts[1] : "");
  }

  private Map<String, Content> contents(Connectors connectors, List<TableSpec> tables) {
    Map<String, Content> contents = new HashMap<>();
    try (Destination destination = connectors.destination(tables.get(0).destination())) {
      DltDataset dlt = DltDataset.of(destination, connectors);
      for (TableSpec table : tables) {
        try {
          DestinationTable stored = dlt.open(table);
          if (stored.schema().isEmpty()) {
            continue;
          }
          Strategy last = stored.stateStore().state().orElse(TableState.NONE).strategy();
          if (last == Strategy.SCD2 || dlt.keepsHistory(table)) {
            contents.put(table.name(), Content.HISTORY);
          } else if (last == null && stored.hasRows(destination.engine())) {
            contents.put(table.name(), Content.FOREIGN_ROWS);
          }
        } catch (LockstepException e) {
          settings.listener().warning(table.name(), e.getMessage());
        }
      }
    } catch (LockstepException e) {
      settings
          .listener()
          .warning(
              "destination",
              "The destination could not be inspected, so the generated file may replace"
                  + " tables that are there: "
                  + e.getMessage());
    }
    return contents;
  }

  private static StrategyAdvice advice(TableInspector inspector, StrategyAdvice.Means means) {
    TableInspector.Size size = inspector.size();
    return StrategyAdvice.of(
        size,
        StrategyAdvice.isSmall(size) ? inspector.declaredKey() : inspector.key(),
        inspector::cursor,
        means);
  }

  private static StrategyAdvice continuedHistory(TableInspector inspector) {
    ColumnChoice key = inspector.key();
    if (!key.isFound()) {
      throw Errors.refused(
          "The destination's table holds scd2 history, but no key was found to continue"
              + " that history. Add the table to the file yourself, with strategy: scd2 and a"
              + " key.");
    }
    return StrategyAdvice.ofHistory(key.columns());
  }

  private boolean add(PipelineDraft draft, CaptureTarget target, @Nullable Content content) {
    TableSpec spec = target.spec();
    Source source = target.source();
    String name = spec.name();
    settings.listener().progress(name, "inspecting", 0, 0);
    try {
      SourceTable table =
          source.table(name, new TableTypeHints(spec.options(), List.of()), Optional.empty());
      if (table.schema().columns().isEmpty()) {
        throw Errors.refused(
            "Found no file for this table, so its columns are unknown. Check the source"
                + " path.");
      }
      TableInspector inspector =
          new TableInspector(source.engine(), name, table.relation(), table.schema());
      // Files are taken for changes, and rows that Lockstep did not write are not its to delete.
      boolean mayDelete = !spec.source().isFiles() && content != Content.FOREIGN_ROWS;
      StrategyAdvice.Means means =
          new StrategyAdvice.Means(mayDelete ? new CaptureOffers(target, table) : null, mayDelete);
      StrategyAdvice advice =
          content == Content.HISTORY ? continuedHistory(inspector) : advice(inspector, means);
      if (advice.strategy() == Strategy.REPLACE && content == Content.FOREIGN_ROWS) {
        throw Errors.refused(
            "The destination already has this table, with rows that Lockstep did not"
                + " write. To replace them, add the table to the file yourself, with strategy:"
                + " replace.");
      }
      // If the primary key does not identify the rows, read the table through a query, so that a
      // sync does not use it as the key.
      boolean hasUnusablePrimaryKey =
          advice.key().isEmpty() && !table.schema().primaryKey().isEmpty();
      draft.add(
          name,
          advice,
          hasUnusablePrimaryKey
              ? Optional.of("SELECT * FROM " + source.engine().dialect().quote(name))
              : Optional.empty());
      return true;
    } catch (LockstepException e) {
      if (e.kind() == LockstepException.Kind.TRANSIENT
          || e.kind() == LockstepException.Kind.LOCKED) {
        throw e;
      }
      settings.listener().warning(name, "Left out: " + e.getMessage());
      draft.leaveOut(name, e.getMessage());
      return false;
    }
  }
}
