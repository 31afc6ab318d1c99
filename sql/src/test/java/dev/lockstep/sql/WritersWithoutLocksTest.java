package dev.lockstep.sql;

import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.connector.FailurePoints;
import dev.lockstep.testing.Proxies;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Steps;
import dev.lockstep.text.Digest;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Two writers of one table, with the locks switched off. The slow one has read older rows than its
 * rival, which commits first, so it must not commit them.
 */
final class WritersWithoutLocksTest {
  /** The statements with which PostgreSQL and MariaDB begin a table's transaction. */
  private static final String BEGIN = "BEGIN.*SET CONSTRAINTS|SET @lockstep_now";

  private TestDatabase source;
  private TestDatabase destination;

  private void givenSource(String server) {
    source = TestDatabase.postgres();
    destination = server.equals("postgres") ? TestDatabase.postgres() : TestDatabase.mariadb();
    source.execute(
        "create table items (id int primary key, price int)",
        "insert into items values (1, 10)",
        "create table other (id int primary key)");
    // Creates the state tables, whose own transaction is not the one to interrupt.
    sync(pipeline("other")).succeeded();
  }

  @AfterEach
  void close() {
    FailurePoints.install(null);
    source.close();
    destination.close();
  }

  @ParameterizedTest
  @CsvSource({"postgres, true", "postgres, false", "mariadb, true", "mariadb, false"})
  void olderRowsDoNotOverwriteTheRivals(String server, boolean stateHasCommitId) {
    givenSource(server);
    sync(pipeline("items")).succeeded();
    assertThat(destination.states().get(0).text()).contains("\"commit_id\"");
    if (!stateHasCommitId) {
      destination.execute(
          "update _lockstep_state set state = regexp_replace(state, ',.commit_id.:.[-0-9a-f]+.', '')");
      assertThat(destination.states().get(0).text()).doesNotContain("commit_id");
    }
    source.execute("update items set price = 20");

    raceAt(BEGIN);

    assertThat(destination.rows("select * from items")).containsExactly("1|99");
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgres", "mariadb"})
  void onlyOneWriterCommitsTheFirstState(String server) {
    givenSource(server);
    destination.execute(
        "create table items (id int primary key, price int)", "insert into items values (1, 5)");

    raceAt(BEGIN);

    assertThat(destination.rows("select * from items")).containsExactly("1|99");
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgres", "mariadb"})
  void onlyOneFirstLoadIsPublished(String server) {
    givenSource(server);

    raceAt(BEGIN);

    assertThat(destination.rows("select * from items")).containsExactly("1|99");
    assertThat(destination.tables()).noneMatch(name -> name.startsWith("_lockstep_load"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"postgres", "mariadb"})
  void keyThatTheRivalInsertedIsNotBlamedOnTheData(String server) {
    givenSource(server);
    sync(pipeline("items")).succeeded();
    source.execute("insert into items values (2, 20)");

    raceAt("INSERT INTO \\S*items");

    assertThat(destination.rows("select * from items order by id")).containsExactly("1|99", "2|99");
  }

  /** A rival that loses its first chunk's commit has by then emptied the shared table of chunks. */
  @Test
  void firstLoadWhoseChunksWereEmptiedStartsAgain() {
    givenSource("mariadb");
    source.execute("insert into items values (2, 20), (3, 30)");
    String chunks = "_lockstep_load_" + Digest.of("items");
    AtomicBoolean first = new AtomicBoolean(true);
    Runnable empty =
        () -> {
          if (first.getAndSet(false)) {
            destination.execute("delete from " + chunks);
          }
        };

    sync(Steps.afterChunk(1, pipeline("items").option("chunk", "1"), empty))
        .succeeded()
        .warned("Trying again");

    assertThat(destination.rows("select id from items order by id")).containsExactly("1", "2", "3");
  }

  /** Just before a statement of a sync, all prices become 99 and a rival syncs them. */
  private void raceAt(String statement) {
    FailurePoints.install(
        new WithoutLocks(
            Pattern.compile(statement),
            () -> {
              source.execute("update items set price = 99");
              sync(pipeline("items")).succeeded();
            }));
    sync(pipeline("items")).succeeded().warned("Trying again");
  }

  private Pipeline pipeline(String table) {
    return Pipeline.to(destination.url())
        .from(source.url())
        .tables(table)
        .option("strategy", "merge");
  }

  /**
   * Grants every lock, and runs the rival before the first statement that starts with a pattern.
   */
  private static final class WithoutLocks implements FailurePoints.Interference {
    private final Pattern statement;
    private @Nullable Runnable rival;

    WithoutLocks(Pattern statement, Runnable rival) {
      this.statement = statement;
      this.rival = rival;
    }

    @Override
    @SuppressWarnings("unchecked")
    public <T> T watched(T real, Object place) {
      return real instanceof Connection
          ? (T)
              Proxies.standIn(
                  Connection.class,
                  (proxy, method, arguments) -> {
                    Object result = Proxies.invoke(real, method, arguments);
                    return method.getName().equals("createStatement") ? watching(result) : result;
                  })
          : real;
    }

    private Statement watching(Object real) {
      return Proxies.standIn(
          Statement.class,
          (proxy, method, arguments) -> {
            if (method.getName().startsWith("execute") && arguments[0] instanceof String sql) {
              arguments[0] = sql.replaceFirst("(pg_try_advisory_lock|GET_LOCK)\\(.*", "true");
              if (rival != null && statement.matcher(sql).lookingAt()) {
                Runnable once = rival;
                rival = null;
                once.run();
              }
            }
            return Proxies.invoke(real, method, arguments);
          });
    }

    @Override
    public void pause(Duration duration) {}

    @Override
    public long nanoTime() {
      return System.nanoTime();
    }
  }
}
