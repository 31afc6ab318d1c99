package dev.lockstep.testing.world;

import dev.lockstep.testing.PostgresDatabase;
import dev.lockstep.testing.TestDatabase;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;

/**
 * One table from its first load to its last check.
 *
 * @param events those that may happen; the first is sure to
 */
record World(
    Setup setup, List<Event> events, Random random, Consumer<String> story, Totals totals) {
  void live(int rounds, Path folder) {
    story.accept(setup.toString());
    try (DestinationTable destination = new DestinationTable(setup, folder);
        SourceTable source = source(destination, folder);
        Application application = new Application(source, random, story)) {
      Operator operator = new Operator(source, destination, new Referee(setup, totals), story);
      Episodes episodes =
          new Episodes(source, destination, application, operator, random, story, totals);
      application.createTables();
      if (random.nextBoolean() || events.isEmpty() || !events.get(0).canMeetFirstLoad()) {
        operator.run(Command.SYNC);
      }
      for (int round = 0; round < rounds; round++) {
        Options options = operator.options();
        List<Event> possible =
            events.stream().filter(each -> each.isPossible(setup, options)).toList();
        application.allowEdits(!setup.keyed() || !options.appends());
        application.endTransactions(2);
        if (possible.isEmpty() || (round > 0 && random.nextInt(4) == 0)) {
          episodes.playOrdinaryDay();
        } else {
          episodes.play(round == 0 ? events.get(0) : Dice.pickFrom(random, possible));
        }
      }
      story.accept("-- the source is quiet");
      application.endTransactions(1);
      operator.run(Command.SYNC);
      operator.run(Command.REPAIR);
      operator.run(Command.CHECK);
    }
    totals.count(Totals.WORLDS);
  }

  private SourceTable source(DestinationTable destination, Path folder) {
    return switch (setup.source()) {
      case POSTGRESQL -> PostgresTable.onAnotherServer(setup);
      case SAME_DATABASE -> PostgresTable.beside((PostgresDatabase) destination.database(), setup);
      case MARIADB -> new MariaDbTable(setup, TestDatabase.mariadb());
      case SQLITE -> new SourceTable(setup, TestDatabase.sqlite(folder));
    };
  }
}
