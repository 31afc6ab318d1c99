package dev.lockstep.sync;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.RunResult;
import dev.lockstep.SyncResult;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Source;
import dev.lockstep.pipeline.Glob;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.pipeline.TableOrder;
import dev.lockstep.pipeline.TableSelection;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;

/** One run of a pipeline: finds its tables, and syncs them in order, several at once if asked. */
public final class PipelineRun {
  private record Outcome(@Override String runId, @Override List<SyncResult> tables)
      implements RunResult {}

  private final String runId = newRunId();
  private final Retry retry = new Retry();
  private final List<SyncResult> unlisted = new ArrayList<>();
  private final RunSettings settings;
  private final Extent extent;
  private final Connectors connectors;

  private PipelineRun(RunSettings settings, Extent extent, Connectors connectors) {
    this.settings = settings;
    this.extent = extent;
    this.connectors = connectors;
  }

  public static RunResult sync(PipelineSpec spec, RunSettings settings, Extent extent) {
    try (Connectors connectors = new Connectors(settings.memory())) {
      return new PipelineRun(settings, extent, connectors).sync(spec);
    }
  }

  /** A time-ordered UUID. It is no secret, and a secure generator is slow to start. */
  static String newRunId() {
    Random random = new Random();
    long high = System.currentTimeMillis() << 16 | 0x7000 | random.nextInt(0x1000);
    return new UUID(high, random.nextLong() >>> 2 | Long.MIN_VALUE).toString();
  }

  private RunResult sync(PipelineSpec spec) {
    List<TableSpec> declared = spec.declared();
    for (TableSpec table : declared) {
      table.check();
      connectors.place(table.source());
      connectors.willWrite(table.destination());
    }
    if (!spec.entries().isEmpty()) {
      TableOrder.checkNames(declared);
    }
    List<TableSpec> tables = TableSelection.select(spec, this::sourceTables);
    if (tables.isEmpty() && unlisted.isEmpty()) {
      throw Errors.usage("No table is selected. Check --table, --exclude and the wildcards.");
    }
    refuseSharedDestinations(tables);
    refuseSharedInboxes(tables);
    List<SyncResult> results = new ArrayList<>(run(tables));
    results.addAll(unlisted);
    return new Outcome(runId, List.copyOf(results));
  }

  /** A wildcard that cannot be expanded fails under its own name, and the other tables run. */
  private List<String> sourceTables(TableSpec wildcard) {
    Report report = new Report(wildcard.name(), runId, settings.listener());
    List<String> names = new ArrayList<>();
    try {
      retry.run(
          () -> {
            try (Source source = connectors.source(wildcard.source(), null)) {
              names.addAll(source.tables());
            }
          },
          report::warn);
      names.removeIf(name -> name.startsWith(TableSpec.RESERVED_PREFIX));
      if (connectors.place(wildcard.source()).equals(connectors.place(wildcard.destination()))) {
        // The copies that earlier runs made beside their sources are not sources themselves.
        List<String> all = List.copyOf(names);
        names.removeIf(
            name ->
                wildcard
                    .nameOf(name)
                    .filter(origin -> !origin.equals(name) && all.contains(origin))
                    .isPresent());
      }
      if (names.stream().noneMatch(name -> Glob.matches(wildcard.name(), name))) {
        throw Errors.refused(
            "No table of %s matches. %s", wildcard.source(), Words.suggest(wildcard.name(), names));
      }
    } catch (LockstepException e) {
      unlisted.add(report.failed(e));
    }
    return names;
  }

  private void refuseSharedDestinations(List<TableSpec> tables) {
    Map<List<String>, String> writers = new HashMap<>();
    for (TableSpec table : tables) {
      List<String> place = List.of(connectors.place(table.destination()), table.destinationTable());
      String other = writers.put(place, table.name());
      if (other != null) {
        throw Errors.usage(
            "\"%s\" and \"%s\" would both write the table \"%s\". Give each its own"
                + " destination_table.",
            other, table.name(), table.destinationTable());
      }
    }
  }

  /** The first table would archive the files before the second saw them. */
  private static void refuseSharedInboxes(List<TableSpec> tables) {
    Map<Path, TableSpec> readers = new HashMap<>();
    for (TableSpec table : tables) {
      if (table.source().isFiles()) {
        Path root = table.source().path();
        TableSpec other =
            readers.put(Files.isDirectory(root) ? root.resolve(table.sourceTable()) : root, table);
        if (other != null
            && (other.options().has(Option.ARCHIVE) || table.options().has(Option.ARCHIVE))) {
          throw Errors.usage(
              "\"%s\" and \"%s\" read the same files, which archive would take from one of them. Remove archive, or give each its own inbox.",
              other.name(), table.name());
        }
      }
    }
  }

  private List<SyncResult> run(List<TableSpec> tables) {
    TableOrder order = new TableOrder(tables);
    Map<String, CompletableFuture<SyncResult>> runs = new HashMap<>();
    Function<TableSpec, CompletableFuture<SyncResult>> runOf =
        table -> requireNonNull(runs.get(table.name()));
    ExecutorService pool = Executors.newFixedThreadPool(settings.threads());
    try {
      for (TableSpec table : order.sorted()) {
        List<CompletableFuture<SyncResult>> before =
            order.before(table).stream().map(runOf).toList();
        runs.put(
            table.name(),
            CompletableFuture.allOf(before.toArray(new CompletableFuture<?>[0]))
                .thenApplyAsync(ignored -> run(table, before), pool));
      }
      return tables.stream().map(runOf).map(CompletableFuture::join).toList();
    } finally {
      pool.shutdownNow();
    }
  }

  private SyncResult run(TableSpec table, List<CompletableFuture<SyncResult>> before) {
    Report report = new Report(table.name(), runId, settings.listener());
    List<SyncResult> awaited =
        new ArrayList<>(before.stream().map(CompletableFuture::join).toList());
    for (SyncResult wildcard : unlisted) {
      if (table.options().list(Option.AFTER).stream()
          .anyMatch(
              name ->
                  Glob.matches(name, wildcard.table()) || Glob.matches(wildcard.table(), name))) {
        awaited.add(wildcard);
      }
    }
    for (SyncResult other : awaited) {
      if (other.status() != SyncResult.Status.OK) {
        String message = "Not run, because it comes after \"%s\", which did not succeed.";
        return report.failed(
            other.status() == SyncResult.Status.LOCKED
                ? Errors.locked(message, other.table())
                : Errors.failed(message, other.table()));
      }
    }
    return new TableRun(
            table, engine -> connectors.source(table.source(), engine), extent, connectors, report)
        .run(retry);
  }
}
