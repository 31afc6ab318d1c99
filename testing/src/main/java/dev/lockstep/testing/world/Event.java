package dev.lockstep.testing.world;

import dev.lockstep.testing.world.Setup.Relation;
import dev.lockstep.testing.world.Setup.Source;
import java.util.Locale;

/** The unfriendly things that happen to a table. {@link Episodes} plays them. */
enum Event {
  OPEN_TRANSACTION,
  CACHED_SEQUENCE,
  RELOAD,
  REWRITE,
  ODD_CURSOR,
  STANDBY,
  RESTORE,
  FAILOVER,
  HIDDEN_ROWS,
  CHANGED_WHERE,
  CHANGED_KEY,
  CHANGED_STRATEGY,
  OTHER_TABLE,
  PREDICATES,
  EDIT_UNDER_APPEND,
  HAND_EDIT;

  /** Whether it can happen in this world, under these options. */
  boolean isPossible(Setup setup, Options options) {
    return switch (this) {
      case OPEN_TRANSACTION, RELOAD, REWRITE -> setup.source() != Source.SQLITE;
      case CACHED_SEQUENCE ->
          setup.readsPostgres()
              && setup.cachedSequence()
              && options.has("cursor")
              && (setup.cursor() == CursorKind.ID || setup.cursor() == CursorKind.COUNTER);
      case ODD_CURSOR -> options.has("cursor");
      case STANDBY, RESTORE, FAILOVER, HIDDEN_ROWS -> setup.source() == Source.POSTGRESQL;
      case CHANGED_KEY -> setup.keyed();
      case OTHER_TABLE -> setup.relation() != Relation.QUERY;
      case PREDICATES -> options.strategy().matches("merge|delete\\+insert");
      case EDIT_UNDER_APPEND -> setup.keyed() && options.appends();
      case CHANGED_WHERE, CHANGED_STRATEGY, HAND_EDIT -> true;
    };
  }

  boolean canMeetFirstLoad() {
    return this == OPEN_TRANSACTION || this == RELOAD || this == REWRITE || this == ODD_CURSOR;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
