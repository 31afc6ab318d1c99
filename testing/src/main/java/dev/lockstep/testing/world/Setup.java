package dev.lockstep.testing.world;

import java.util.List;
import java.util.Random;

/**
 * What is decided about a world before it begins.
 *
 * @param keyed whether the source has a primary key
 * @param cachedSequence whether each session of PostgreSQL takes 20 values of a sequence at a time
 * @param handMade whether the user made the destination table, without any unique index
 * @param options those of the first sync
 */
record Setup(
    String destination,
    Source source,
    Relation relation,
    CursorKind cursor,
    boolean keyed,
    boolean cachedSequence,
    boolean handMade,
    Options options) {
  enum Source {
    POSTGRESQL,
    /** Another schema of the destination's PostgreSQL database, read in the same session. */
    SAME_DATABASE,
    MARIADB,
    SQLITE
  }

  /** How Lockstep is told to read the source table. */
  enum Relation {
    TABLE,
    VIEW,
    QUERY
  }

  static Setup draw(String destination, boolean mayCacheSequence, Random random) {
    Source source =
        switch (random.nextInt(8)) {
          case 0, 1 -> Source.MARIADB;
          case 2 -> Source.SQLITE;
          case 3, 4 -> destination.equals("postgresql") ? Source.SAME_DATABASE : Source.POSTGRESQL;
          default -> Source.POSTGRESQL;
        };
    Relation relation =
        random.nextBoolean() ? Relation.TABLE : Dice.pick(random, Relation.values());
    CursorKind cursor =
        source == Source.SQLITE
            ? Dice.pick(random, CursorKind.ID, CursorKind.COUNTER, CursorKind.EPOCH)
            : Dice.pick(random, CursorKind.values());
    boolean keyed = random.nextInt(6) > 0;
    Options options = drawOptions(relation, cursor, keyed, random);
    return new Setup(
        destination,
        source,
        relation,
        cursor,
        keyed,
        mayCacheSequence && random.nextBoolean(),
        List.of("postgresql", "mariadb", "duckdb", "sqlite").contains(destination)
            && !options.keepsHistory()
            && random.nextInt(3) == 0,
        options);
  }

  private static Options drawOptions(
      Relation relation, CursorKind cursor, boolean keyed, Random random) {
    Options options =
        switch (relation) {
          case TABLE -> Options.NONE;
          case VIEW -> Options.NONE.with("source_table", SourceTable.VIEW);
          case QUERY -> Options.NONE.with("query", "select * from " + SourceTable.NAME);
        };
    if (relation == Relation.TABLE && random.nextInt(8) == 0) {
      return options;
    }
    String strategy =
        keyed
            ? Dice.pick(random, "merge", "merge", "delete+insert", "replace", "append", "scd2")
            : Dice.pick(random, "replace", "append");
    options = options.with("strategy", strategy);
    if (keyed) {
      options = options.with("key", "id");
    }
    if (strategy.equals("merge") && random.nextInt(4) == 0) {
      options = options.with("version", "amount");
    }
    if (!strategy.equals("replace") && random.nextInt(5) > 0) {
      options = options.with("cursor", cursor.column());
      // Without a lookback, a transaction of a millisecond is as late as one of two hours with it.
      if (cursor.isTime() && random.nextInt(5) > 0) {
        options = options.with("lookback", "0s");
      }
    }
    return options.has("cursor") && random.nextInt(4) == 0 ? options.with("chunk", "4") : options;
  }

  boolean readsPostgres() {
    return source == Source.POSTGRESQL || source == Source.SAME_DATABASE;
  }
}
