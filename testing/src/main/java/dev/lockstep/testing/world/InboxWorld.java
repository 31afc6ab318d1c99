package dev.lockstep.testing.world;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/** One inbox table from its first load to its last check. Not thread-safe. */
final class InboxWorld {
  private final InboxSetup setup;
  private final Random random;
  private final Consumer<String> story;
  private final Totals totals;
  private final InboxModel model;
  private final InboxSender sender;
  private final InboxTable table;
  private final Pipeline pipeline;

  /** Whether another program has written the table since the last repair. */
  private boolean edited;

  /** Whether a file is in the inbox that is not complete. */
  private boolean writing;

  /**
   * @param misreads whether the table starts with a wrong {@code date_format}
   */
  InboxWorld(
      InboxSetup setup,
      boolean misreads,
      TestDatabase database,
      Path folder,
      Random random,
      Consumer<String> story,
      Totals totals) {
    this.setup = setup;
    this.random = random;
    this.story = story;
    this.totals = totals;
    Path inbox = folder.resolve("inbox");
    this.model = new InboxModel(setup.loading(), misreads);
    this.sender = new InboxSender(setup, model, inbox.resolve(InboxTable.NAME), random, story);
    this.table = new InboxTable(setup, database, story);
    Pipeline plain =
        setup.applyTo(Pipeline.to(database.url()).from(inbox.toString()).tables(InboxTable.NAME));
    this.pipeline =
        setup.archives() ? plain.option("archive", folder.resolve("archive").toString()) : plain;
  }

  /** Ends early if the table is wrong, and the files to repair it from are gone. */
  void live(List<InboxEvent> events) {
    for (int day = 0; day < 2; day++) {
      sendFiles(1 + random.nextInt(2));
      sync();
    }
    for (InboxEvent event : events) {
      if (!play(event)) {
        return;
      }
    }
    if (!edited || run(Command.REPAIR)) {
      run(Command.CHECK);
    }
  }

  private void sendFiles(int count) {
    for (int file = 0; file < count; file++) {
      sender.sendNewFile();
    }
  }

  /** Plays an event and the rest of its day. Returns false if the table cannot go on. */
  private boolean play(InboxEvent event) {
    story.accept("-- " + event);
    totals.count("events of " + event);
    switch (event) {
      case RENAME -> sender.rename();
      case MOVE -> sender.move();
      case GROWTH -> sender.grow();
      case RESEND -> sender.resend();
      case REUSED_NAME -> sender.reuseName();
      case REMOVAL -> sender.remove();
      case SLOW_WRITER -> sender.writeSlowly(this::syncBesideWriter);
      case HAND_EDIT, ROLLBACK -> damage(event);
      case CORRECTED_OPTION -> correctDateFormat();
    }
    sendFiles(random.nextInt(2));
    if (random.nextInt(4) == 0) {
      run(Command.CHECK);
    }
    if (!sync()) {
      return false;
    }
    run(random.nextInt(3) == 0 ? Command.HEAL : Command.CHECK);
    return !edited || random.nextBoolean() || run(Command.REPAIR) || random.nextBoolean();
  }

  private void syncBesideWriter() {
    writing = true;
    run(Command.SYNC);
    writing = false;
  }

  private void damage(InboxEvent event) {
    edited = true;
    if (event == InboxEvent.ROLLBACK) {
      table.rollBack(random);
    } else {
      table.edit(random);
    }
  }

  /** Only a right table whose files are all there is sure to be corrected. */
  private void correctDateFormat() {
    if (model.misreads() && !sender.hasLostAFile() && (!edited || run(Command.REPAIR))) {
      story.accept("correct date_format");
      totals.count("corrections");
      List<InboxRow> wasRight = model.table();
      model.correctDateFormat();
      run(Command.SYNC, wasRight);
    }
  }

  /** Follows the advice of a sync that is refused because the table was edited. */
  private boolean sync() {
    return run(Command.SYNC) || (run(Command.REPAIR) && run(Command.SYNC));
  }

  private boolean run(Command command) {
    return run(command, model.table());
  }

  /** Runs a command and has it judged. Returns false if it was refused. */
  private boolean run(Command command, List<InboxRow> wasRight) {
    List<InboxRow> before = table.rows();
    String dateFormat = model.misreads() ? InboxRow.WRONG_DATE_FORMAT : InboxRow.DATE_FORMAT;
    story.accept("lockstep " + command);
    Command.Answer answer = command.run(pipeline.option("date_format", dateFormat));
    answer.warnings().forEach(warning -> story.accept("    warning: " + warning));
    boolean done = answer.refusal() == null;
    story.accept("    " + answer.summary() + (done ? "" : "; " + answer.refusal()));
    if (command == Command.SYNC && done) {
      model.loadWaitingRows();
    }
    table.readAgain();
    try {
      judge(command, answer, before, wasRight);
    } catch (AssertionError fault) {
      story.accept("the table before: " + before);
      story.accept("the table after:  " + table.rows());
      story.accept("the right table:  " + model.table());
      throw fault;
    }
    edited &= !(command == Command.REPAIR && done);
    table.backUp();
    totals.count(Totals.RUNS);
    totals.add(Totals.REFUSALS, done ? 0 : 1);
    totals.add(Totals.PASSES, answer.passed() ? 1 : 0);
    totals.add(InboxSimulation.FAILS, answer.summary().startsWith("FAIL") ? 1 : 0);
    totals.add(
        InboxSimulation.REPAIRS, command == Command.REPAIR && !before.equals(table.rows()) ? 1 : 0);
    return done;
  }

  private void judge(
      Command command, Command.Answer answer, List<InboxRow> before, List<InboxRow> wasRight) {
    boolean hasAllFiles = !sender.hasLostAFile();
    // The files cannot show that the older versions of scd2 are untouched.
    boolean provable = !edited || (hasAllFiles && !setup.keepsHistory());
    InboxReferee referee =
        new InboxReferee(answer, before, table.rows(), wasRight, model.table(), provable);
    switch (command) {
      case SYNC -> referee.judgeSync(model.everLoaded());
      case CHECK, HEAL -> referee.judgeCheck(command == Command.HEAL, !model.waiting().isEmpty());
      case REPAIR -> referee.judgeRepair(hasAllFiles);
    }
    if (command == Command.SYNC && answer.refusal() == null && setup.archives()) {
      assertThat(sender.files()).as("files that were not archived").hasSize(writing ? 1 : 0);
    }
  }
}
