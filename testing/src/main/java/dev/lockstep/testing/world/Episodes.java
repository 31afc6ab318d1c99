package dev.lockstep.testing.world;

import static dev.lockstep.testing.world.Command.CHECK;
import static dev.lockstep.testing.world.Command.HEAL;
import static dev.lockstep.testing.world.Command.REPAIR;
import static dev.lockstep.testing.world.Command.SYNC;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.world.Operator.Circumstances;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** Plays each {@link Event}, with the runs that meet it. Not thread-safe. */
record Episodes(
    SourceTable source,
    DestinationTable destination,
    Application application,
    Operator operator,
    Random random,
    Consumer<String> story,
    Totals totals) {

  /** The source changes, and a command runs. */
  void playOrdinaryDay() {
    application.write();
    operator.run(anyCommand());
  }

  void play(Event event) {
    story.accept("-- " + event);
    totals.count(Totals.of(event));
    switch (event) {
      case OPEN_TRANSACTION -> openTransaction();
      case CACHED_SEQUENCE -> writeAndSync(3);
      case RELOAD -> lockTableDuringRun(((ServerTable) source).reload());
      case REWRITE -> lockTableDuringRun(((ServerTable) source).rewrite());
      case ODD_CURSOR -> {
        application.writeOddCursor();
        writeAndSync(2);
      }
      case STANDBY -> standby((PostgresTable) source);
      case RESTORE -> restore((PostgresTable) source);
      case FAILOVER -> failover((PostgresTable) source);
      case HIDDEN_ROWS -> hiddenRows((PostgresTable) source);
      case CHANGED_WHERE -> changedWhere();
      case CHANGED_KEY -> changedKey();
      case CHANGED_STRATEGY -> changedStrategy();
      case OTHER_TABLE ->
          operator.run(
              anyCommand(),
              with(operator.options().with("source_table", SourceTable.OTHER))
                  .facing(Obstacle.OTHER_TABLE));
      case PREDICATES -> predicates();
      case EDIT_UNDER_APPEND -> {
        application.edit();
        operator.run(SYNC);
        operator.run(Dice.pick(random, CHECK, HEAL));
      }
      case HAND_EDIT -> handEdit();
    }
  }

  private void writeAndSync(int times) {
    for (int time = 0; time < times; time++) {
      application.write();
      operator.run(SYNC);
    }
  }

  /** The transaction may outlast this episode, and several more runs. */
  private void openTransaction() {
    Runnable overtaken =
        () -> {
          application.openTransaction();
          application.write();
        };
    switch (random.nextInt(4)) {
      case 0 -> during(anyCommand(), overtaken);
      case 1 -> {
        overtaken.run();
        during(anyCommand(), () -> application.endTransactions(1));
      }
      default -> {
        overtaken.run();
        operator.run(SYNC);
      }
    }
    application.endTransactions(2);
    operator.run(anyCommand());
  }

  private void during(Command command, Runnable action) {
    operator.run(command, operator.asUsual(), pipeline -> interrupted(command, pipeline, action));
  }

  private void lockTableDuringRun(List<String> statements) {
    application.endTransactions(1);
    application.write();
    Command command = anyCommand();
    operator.run(
        command,
        operator.asUsual(),
        pipeline -> {
          try (LockingTransaction other =
              new LockingTransaction((ServerTable) source, statements)) {
            return interrupted(
                command,
                pipeline,
                () -> {
                  statements.forEach(sql -> story.accept("D: " + sql));
                  other.start();
                });
          }
        });
  }

  private Command.Answer interrupted(Command command, Pipeline pipeline, Runnable action) {
    return new Interruption(
            source,
            random,
            () -> {
              story.accept("    meanwhile:");
              totals.count(Totals.INTERRUPTIONS);
              action.run();
            })
        .during(() -> command.run(pipeline));
  }

  /** A standby is as good as its primary until a run has read something newer there. */
  private void standby(PostgresTable primary) {
    application.write();
    try (PostgresTable standby = primary.startStandby()) {
      story.accept("a standby pauses here");
      application.write();
      Circumstances reading = operator.asUsual().reading(standby);
      if (random.nextInt(4) > 0) {
        operator.run(Dice.pick(random, SYNC, SYNC, REPAIR));
        reading = reading.facing(Obstacle.OLDER_SOURCE);
      } else {
        reading = reading.protecting(standby.rows(SourceTable.NAME));
      }
      story.accept("Lockstep is sent to the standby");
      runTwice(reading);
    }
    story.accept("Lockstep is sent to the primary");
  }

  /** The rows that the restore lost may not be harmed until the user accepts the loss. */
  private void restore(PostgresTable primary) {
    application.endTransactions(1);
    boolean newTimeline = random.nextBoolean();
    PostgresTable backup = newTimeline ? primary.startStandby() : primary.startBackup();
    story.accept("a backup is taken");
    application.write();
    operator.run(SYNC);
    List<Row> lost = new ArrayList<>(primary.rows(SourceTable.NAME));
    if (newTimeline) {
      backup.promote();
    }
    move(primary, backup, "the source is restored" + (newTimeline ? ", on a new timeline" : ""));
    if (newTimeline) {
      // Its log gets ahead of the old one's, so only the timeline still tells of the restore.
      List<Long> kept = primary.rows(SourceTable.NAME).stream().map(Row::id).toList();
      lost.removeIf(row -> kept.contains(row.id()));
      application.write();
      application.write();
    }
    runTwice(operator.asUsual().protecting(lost).facing(Obstacle.OLDER_SOURCE));
    operator.resetState();
    operator.run(SYNC);
  }

  /** A standby that has every commit takes over, which is no reason to refuse anything. */
  private void failover(PostgresTable primary) {
    application.endTransactions(1);
    application.write();
    PostgresTable standby = primary.startStandby();
    standby.promote();
    move(primary, standby, "a standby takes over, with every commit");
    playOrdinaryDay();
  }

  private void move(PostgresTable primary, PostgresTable successor, String words) {
    application.close();
    primary.moveTo(successor);
    application.connect();
    story.accept(words);
  }

  private void hiddenRows(PostgresTable table) {
    application.endTransactions(1);
    story.accept("row security hides the ids that 3 divides");
    table.hideRows(true);
    application.write();
    runTwice(operator.asUsual().facing(Obstacle.HIDDEN_ROWS));
    story.accept("row security is turned off");
    table.hideRows(false);
  }

  private void runTwice(Circumstances circumstances) {
    operator.run(anyCommand(), circumstances);
    operator.run(Dice.pick(random, HEAL, REPAIR, SYNC), circumstances);
  }

  private void changedWhere() {
    Options options = operator.options();
    change(
        options.has("where") && random.nextBoolean()
            ? options.without("where")
            : options.excluding(Dice.pickFrom(random, Application.NOTES)));
  }

  private void changedKey() {
    Options options = operator.options();
    application.write();
    if (options.has("key") && !options.has("version") && random.nextBoolean()) {
      // The amount is unique too, but by this key every edited row looks like an orphan.
      operator.run(HEAL, with(options.with("key", "amount")));
    } else {
      change(options.with("key", options.get("key").equals("id") ? "id,shop" : "id"));
    }
  }

  private void changedStrategy() {
    Options options = operator.options();
    Setup setup = source.setup;
    String strategy =
        setup.keyed()
            ? Dice.pick(random, "merge", "delete+insert", "replace", "append")
            : Dice.pick(random, "replace", "append");
    Options changed =
        options.without("version", "cursor", "lookback", "chunk").with("strategy", strategy);
    if (!strategy.equals("replace") && random.nextBoolean()) {
      changed = changed.with("cursor", setup.cursor().column());
    }
    application.write();
    if (options.keepsHistory()) {
      operator.run(anyCommand(), with(changed).facing(Obstacle.HISTORY));
    } else {
      change(changed);
    }
  }

  /** The options change for good, or are a slip in one command. */
  private void change(Options changed) {
    if (random.nextInt(3) == 0) {
      operator.run(Dice.pick(random, HEAL, REPAIR), with(changed));
    } else {
      operator.configure(changed);
      operator.run(anyCommand());
      operator.run(SYNC);
    }
  }

  /** The predicates leave out stored rows that the source then edits. */
  private void predicates() {
    application.edit();
    application.edit();
    Options narrowed = operator.options().with("incremental_predicates", "target.note <> 'a'");
    operator.run(SYNC, with(narrowed));
  }

  private void handEdit() {
    operator.run(Dice.pick(random, SYNC, REPAIR));
    story.accept("by hand in the destination: " + destination.edit(random));
    operator.run(CHECK);
    application.write();
    if (!operator.run(anyCommand())) {
      operator.run(REPAIR);
    }
  }

  private Circumstances with(Options options) {
    return operator.asUsual().with(options);
  }

  private Command anyCommand() {
    return operator.hasSynced() ? Dice.pick(random, SYNC, SYNC, SYNC, CHECK, HEAL, REPAIR) : SYNC;
  }
}
