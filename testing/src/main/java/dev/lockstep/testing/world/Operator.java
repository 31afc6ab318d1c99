package dev.lockstep.testing.world;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.world.DestinationTable.Contents;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs Lockstep's commands on one table, reads both sides before and after each, and has the
 * referee judge it. Not thread-safe.
 */
final class Operator {
  /**
   * What is unusual about a run.
   *
   * @param server where the source is read
   * @param truth the real source's rows, of which none may be harmed
   */
  record Circumstances(
      Options options, SourceTable server, Supplier<List<Row>> truth, Set<Obstacle> obstacles) {
    Circumstances with(Options other) {
      return new Circumstances(other, server, truth, obstacles);
    }

    Circumstances reading(SourceTable copy) {
      return new Circumstances(options, copy, truth, obstacles);
    }

    Circumstances protecting(List<Row> rows) {
      return new Circumstances(options, server, () -> rows, obstacles);
    }

    Circumstances facing(Obstacle obstacle) {
      return new Circumstances(options, server, truth, EnumSet.of(obstacle));
    }
  }

  private final SourceTable source;
  private final DestinationTable destination;
  private final Referee referee;
  private final Consumer<String> story;
  private Options options;

  /** The options of the last sync that succeeded. */
  private @Nullable Options synced;

  Operator(
      SourceTable source, DestinationTable destination, Referee referee, Consumer<String> story) {
    this.source = source;
    this.destination = destination;
    this.referee = referee;
    this.story = story;
    this.options = source.setup.options();
  }

  Options options() {
    return options;
  }

  /** Changes the options for all later runs. */
  void configure(Options changed) {
    options = changed;
  }

  boolean hasSynced() {
    return synced != null;
  }

  Circumstances asUsual() {
    return new Circumstances(options, source, () -> source.rows(SourceTable.NAME), Set.of());
  }

  boolean run(Command command) {
    return run(command, asUsual());
  }

  boolean run(Command command, Circumstances given) {
    return run(command, given, command::run);
  }

  /**
   * Returns false if the command was refused.
   *
   * @param execution runs the command, and whatever goes on beside it
   */
  boolean run(Command command, Circumstances given, Function<Pipeline, Command.Answer> execution) {
    Options used = given.options();
    Set<Obstacle> obstacles = EnumSet.noneOf(Obstacle.class);
    obstacles.addAll(given.obstacles());
    if (command != Command.SYNC && !used.equals(synced)) {
      obstacles.add(Obstacle.UNSYNCED_OPTIONS);
    }
    // Only a sync can narrow the table: until then the rows that the last one selected are live.
    Options last = command == Command.SYNC || synced == null ? used : synced;
    Predicate<Row> belongs = row -> used.selects(row) || last.selects(row);
    String table =
        used.get("source_table").equals(SourceTable.OTHER) ? SourceTable.OTHER : SourceTable.NAME;
    List<List<Row>> read = new ArrayList<>();
    List<List<Row>> live = new ArrayList<>();
    Runnable look =
        () -> {
          read.add(given.server().rows(table).stream().filter(used::selects).toList());
          live.add(given.truth().get().stream().filter(belongs).toList());
        };

    Contents before = destination.contents();
    look.run();
    story.accept("lockstep %s %s".formatted(command, used));
    Command.Answer answer = execution.apply(pipeline(used, given.server()));
    answer.warnings().forEach(warning -> story.accept("    warning: " + warning));
    story.accept(
        "    " + answer.summary() + (answer.refusal() == null ? "" : "; " + answer.refusal()));
    if (command == Command.SYNC && answer.refusal() == null) {
      synced = used;
    }
    look.run();
    if (hasSynced()) {
      destination.readAgain();
    }
    Contents after = destination.contents();
    try {
      referee.judge(new Run(command, used, answer, before, after, read, live, obstacles));
    } catch (AssertionError fault) {
      story.accept("the source:             " + read.get(1));
      story.accept("the destination before: " + before.rows());
      story.accept("the destination after:  " + after.rows());
      throw fault;
    }
    return answer.refusal() == null;
  }

  /** Accepts the source as it is now, as the manual advises after a restore. */
  void resetState() {
    story.accept("lockstep state reset");
    pipeline(options, source).resetState();
    destination.readAgain();
    options = options.with("strategy", options.strategy());
    referee.forgetDeliveries();
  }

  private Pipeline pipeline(Options used, SourceTable server) {
    return used.applyTo(
        Pipeline.to(destination.database().url()).from(server.url()).tables(SourceTable.NAME));
  }
}
