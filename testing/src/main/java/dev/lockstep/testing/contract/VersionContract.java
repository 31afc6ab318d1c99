package dev.lockstep.testing.contract;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.fullRefresh;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Feeds of changes: {@code version}, {@code delete_when} and {@code changes}. */
interface VersionContract extends Scenario {
  private Pipeline givenFeed(String values) {
    source()
        .execute(
            "create table feed (id integer, status varchar(20), revision integer, op varchar(1))",
            "insert into feed values " + values);
    return pipeline("feed").option("key", "id").option("version", "revision");
  }

  private Pipeline givenSyncedFeedWithMarkers() {
    Pipeline feed =
        givenFeed("(41, 'paid', 1, 'U'), (42, 'pending', 4, 'U')")
            .option("changes", "true")
            .option("delete_when", "op = 'D'")
            .option("exclude_columns", "op");
    sync(feed).counted(inserted(2));
    return feed;
  }

  private void assertFeed(String... expected) {
    assertRows("select id, status, revision from feed", expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "delete+insert", "replace"})
  default void newestVersionInABatchWinsInEitherOrder(String strategy) {
    Pipeline feed =
        givenFeed("(1, 'old', 1, 'U'), (1, 'new', 2, 'U'), (2, 'new', 2, 'U'), (2, 'old', 1, 'U')")
            .option("strategy", strategy);
    sync(feed).counted(inserted(2), skipped(2));
    assertFeed("1|new|2", "2|new|2");

    refill(
        "feed", "(1, 'last', 10, 'U'), (1, 'x', 9, 'U'), (2, 'x', 9, 'U'), (2, 'last', 10, 'U')");
    sync(feed).counted(updated(2), skipped(2));
    assertFeed("1|last|10", "2|last|10");
  }

  @Test
  default void equalVersionsWithDifferentValuesAreRefused() {
    Pipeline feed = givenFeed("(1, 'new', 1, 'U')");
    sync(feed).counted(inserted(1));
    refill("feed", "(1, 'paid', 2, 'U'), (7042, 'paid', 5, 'U'), (7042, 'void', 5, 'U')");

    sync(feed).failed("7042");

    assertFeed("1|new|1");
  }

  @Test
  default void rowDeliveredTwiceLoadsOnce() {
    sync(givenFeed("(42, 'paid', 5, 'U'), (42, 'paid', 5, 'U')")).counted(inserted(1), skipped(1));

    assertFeed("42|paid|5");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "delete+insert"})
  default void olderVersionLosesToTheDestination(String strategy) {
    Pipeline feed =
        givenFeed("(1, 'paid', 5, 'U'), (2, 'new', 5, 'U')").option("strategy", strategy);
    sync(feed).counted(inserted(2));
    refill("feed", "(1, 'pending', 4, 'U'), (2, 'paid', 6, 'U')");

    sync(feed).counted(updated(1), skipped(1));

    assertFeed("1|paid|5", "2|paid|6");
  }

  @Test
  default void equalVersionOverwrites() {
    Pipeline feed = givenFeed("(42, 'pending', 5, 'U')");
    sync(feed).counted(inserted(1));
    refill("feed", "(42, 'paid', 5, 'U')");

    sync(feed).counted(updated(1));

    assertFeed("42|paid|5");
  }

  @Test
  default void equalVersionOfAChangeDoesNotOverwrite() {
    Pipeline feed = givenFeed("(42, 'pending', 5, 'U')").option("changes", "true");
    sync(feed).counted(inserted(1));
    refill("feed", "(42, 'paid', 5, 'U')");

    sync(feed).counted(skipped(1));

    assertFeed("42|pending|5");
  }

  @Test
  @EveryBuild
  default void absenceFromChangesNeitherDeletesNorWarns() {
    Pipeline feed = givenFeed("(41, 'paid', 1, 'U')").option("changes", "true");
    sync(feed).counted(inserted(1));
    refill("feed", "(42, 'new', 1, 'U')");

    sync(feed).counted(inserted(1)).didNotWarn();
    source().execute("delete from feed");
    fullRefresh(feed).counted();

    assertFeed("41|paid|1", "42|new|1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"merge", "delete+insert"})
  @EveryBuild
  default void markerDeletesItsRowAndIsNeverLoaded(String strategy) {
    Pipeline feed =
        givenFeed("(41, 'paid', 1, null), (42, 'new', 1, 'U'), (43, 'new', 1, 'D')")
            .option("strategy", strategy)
            .option("version")
            .option("delete_when", "op = 'D'");
    sync(feed).counted(inserted(2), skipped(1));
    source().execute("update feed set op = 'D' where id = 42");

    sync(feed).counted(unchanged(1), skipped(2), deleted(1));
    sync(feed).counted(unchanged(1), skipped(2));

    assertFeed("41|paid|1");
  }

  @Test
  @EveryBuild
  default void markerOlderThanTheRowDeletesNothing() {
    Pipeline feed = givenSyncedFeedWithMarkers();
    refill("feed", "(42, null, 3, 'D')");

    sync(feed).counted(skipped(1));

    assertFeed("41|paid|1", "42|pending|4");
    assertThat(destination().columns("feed")).containsExactly("id", "status", "revision");
  }

  @Test
  @EveryBuild
  default void newestOfAMarkerAndARowInOneBatchDecides() {
    Pipeline feed = givenSyncedFeedWithMarkers();
    refill(
        "feed", "(41, 'back', 3, 'U'), (41, null, 2, 'D'), (42, null, 6, 'D'), (42, 'x', 5, 'U')");

    sync(feed).counted(updated(1), skipped(3), deleted(1));

    assertFeed("41|back|3");
  }

  @Test
  @EveryBuild
  default void deletedKeyComesBackOnlyWithANewerVersion() {
    Pipeline feed = givenSyncedFeedWithMarkers();
    refill("feed", "(42, null, 5, 'D'), (43, null, 5, 'D')");
    sync(feed).counted(skipped(2), deleted(1));

    refill("feed", "(42, 'late', 3, 'U'), (43, 'late', 3, 'U')");
    sync(feed).counted(skipped(2));
    assertFeed("41|paid|1");

    refill("feed", "(42, 'reopened', 6, 'U')");
    sync(feed).counted(inserted(1));
    assertFeed("41|paid|1", "42|reopened|6");
    assertTables("feed");
  }

  @Test
  @EveryBuild
  default void markersMayEmptyATableWithoutAllowShrink() {
    Pipeline feed = givenSyncedFeedWithMarkers();
    refill("feed", "(41, null, 9, 'D'), (42, null, 9, 'D')");

    sync(feed).counted(skipped(2), deleted(2));

    assertFeed();
  }
}
