package dev.lockstep.testing.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.LockstepException;
import dev.lockstep.Pipeline;
import dev.lockstep.SyncListener;
import dev.lockstep.TableCheck;
import java.sql.SQLException;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * One table from its first load to its last maintenance, in rounds of a change and a run that
 * fails. Not thread-safe.
 */
final class Life {
  static final int ROUNDS = 8;
  private static final int SPARE_ROUNDS = 100;
  private static final int FIRST_LOAD_COMMITS = 4;

  private final Site site;
  private final Story story;
  private final Random random;
  private final Aim aim;
  private final Tally tally;
  private final List<String> log;
  private final boolean partitioned;
  private final Pipeline pipeline;
  private boolean loaded;
  private boolean lostCommitReply;
  private volatile @Nullable LockstepException lastFailure;

  Life(Site site, Story story, Random random, Aim aim, Tally tally, List<String> log) {
    this.site = site;
    this.story = story;
    this.random = random;
    this.aim = aim;
    this.tally = tally;
    this.log = log;
    this.partitioned = site.isFormat() && random.nextInt(3) == 0;
    Pipeline configured =
        story
            .configure(site.pipeline())
            .listener(
                new SyncListener() {
                  @Override
                  public void failure(String table, LockstepException cause) {
                    lastFailure = cause;
                  }
                });
    this.pipeline = partitioned ? configured.option("partition_by", "note") : configured;
    log.add(story + (partitioned ? ", partitioned" : ""));
  }

  void live() throws SQLException {
    for (int round = 0; round < ROUNDS; round++) {
      round();
    }
    // Whatever the seed, each table must meet a commit whose reply is lost. If none can be
    // arranged, the simulation no longer recognises this destination's commits.
    for (int round = 0; round < SPARE_ROUNDS && !lostCommitReply; round++) {
      round();
    }
    assertThat(lostCommitReply).as("a commit was recognised and lost its reply").isTrue();
    run(Command.SYNC, Strike.NONE);
    check();
    if (site.isFormat()) {
      run(Command.MAINTAIN, Strike.NONE);
      site.assertOnlyLiveFiles(partitioned ? "note" : "1");
    }
    site.assertTidy();
  }

  /**
   * Half of the time the next run is left alone; else it meets this one's leftovers, and fails too.
   * A first load always resumes on a changed source.
   */
  private void round() throws SQLException {
    log.add("source: " + story.change());
    Command command =
        story.needsSync()
            ? Command.SYNC
            : site.isFormat() && random.nextInt(5) == 0
                ? Command.MAINTAIN
                : story.commands().get(random.nextInt(story.commands().size()));
    Strike strike =
        aim.next(
            kind(command),
            !loaded ? 1 + random.nextInt(FIRST_LOAD_COMMITS) : story.needsSync() ? 2 : 1);
    boolean recovers = random.nextBoolean() && loaded;
    boolean checks = random.nextBoolean();
    run(command, strike);
    // A commit that was sent keeps its journal until a later one proves that it never landed.
    if ((recovers || story.awaitsSync()) && run(command, Strike.NONE).wroteRows()) {
      site.assertTidy();
    }
    if (checks && !story.needsSync()) {
      check();
    }
  }

  private String kind(Command command) {
    return loaded ? command.name() : "first load";
  }

  private Command.Ending run(Command command, Strike strike) throws SQLException {
    Calls calls = new Calls(strike);
    Command.Ending ending;
    int leaked;
    site.watchRequests(calls);
    try (Saboteur saboteur = new Saboteur(calls)) {
      try {
        ending = command.run(pipeline);
      } finally {
        log.add(
            command + calls.struck().map(call -> ": " + strike + ": " + brief(call)).orElse(""));
        leaked = saboteur.closeConnections();
      }
    }
    site.watchRequests(new Calls(Strike.NONE));
    log.add("  " + (ending.succeeded() ? "succeeded" : brief(String.valueOf(ending.error()))));
    tally.ran(calls);
    lostCommitReply |= calls.lostCommitReply();
    if (calls.struck().isEmpty()) {
      aim.learn(kind(command), calls);
    }
    if (!ending.succeeded()
        && (calls.struck().isEmpty()
            || String.valueOf(ending.error()).contains("Unexpected failure"))) {
      throw new AssertionError("The run failed in another way than it was made to.", lastFailure);
    }
    assertThat(leaked).as("connections left open").isZero();
    story.verify(command, ending);
    loaded |= ending.succeeded();
    if (ending.succeeded() && ending.check() != null) {
      verify(ending.check());
    }
    return ending;
  }

  private static String brief(String text) {
    String line = text.replaceAll("\\s+", " ");
    return line.substring(0, Math.min(line.length(), 300));
  }

  private void check() {
    log.add("CHECK");
    verify(pipeline.check().tables().get(0));
  }

  private void verify(TableCheck check) {
    assertThat(check.error()).as("the check's error").isNull();
    story.verify(check);
    tally.checked();
  }
}
