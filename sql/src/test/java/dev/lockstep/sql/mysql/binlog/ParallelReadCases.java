package dev.lockstep.sql.mysql.binlog;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.CuttingProxy;
import dev.lockstep.testing.OpenTransaction;
import dev.lockstep.testing.SmallPieces;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;

/** Large reads over several connections, whose snapshots are equal. */
interface ParallelReadCases extends BinlogScenario {
  String SNAPSHOT = "WITH CONSISTENT SNAPSHOT";
  String RIGHTS = "select, lock tables";
  String CUT = "LIMIT 1 OFFSET";

  /** The keys have gaps of every size, and some values are NULL. */
  private void givenAccounts(String engine) {
    run(
        "create table accounts (id bigint primary key, amount int, rate double, note text) engine "
            + engine,
        """
        insert into accounts
        with recursive n (i) as (select 0 union all select i + 1 from n where i < 49)
        select pow(a.i * 50 + b.i - 1000, 3), 0, a.i / 8, nullif(repeat('x', b.i), 'xx') from n a, n b""",
        "analyze table accounts");
  }

  /** Syncs through a proxy, which can act on each request before the server gets it. */
  private String requestsOfSync(UnaryOperator<Pipeline> options, Runnable beforeSnapshot) {
    return requestsThrough(
        proxy -> options.apply(pipeline("accounts").from(inPlainText(proxy))),
        before(SNAPSHOT, beforeSnapshot));
  }

  /** Syncs as a new user, who may see the log's end, and has these rights in the database. */
  private String requestsOfReader(String rights, String limits, UnaryOperator<Pipeline> options) {
    return requestsThrough(asReader(rights, limits).andThen(options), request -> {});
  }

  private String readersAccount() {
    return "reader_" + shop().name() + "@'127.0.0.1'";
  }

  private Function<CuttingProxy, Pipeline> asReader(String rights, String limits) {
    String name = "reader_" + shop().name();
    String account = readersAccount();
    run(
        "create user " + account + " identified by 'secret' " + limits,
        "grant " + rights + " on * to " + account,
        "grant replication client on *.* to " + account);
    return proxy ->
        pipeline("accounts").from(inPlainText(shop().url(name, "secret", proxy.port())));
  }

  private static Consumer<String> before(String text, Runnable action) {
    return request -> {
      if (request.contains(text)) {
        action.run();
      }
    };
  }

  /** The listener runs in one thread for each connection. */
  private String requestsThrough(
      Function<CuttingProxy, Pipeline> table, Consumer<String> listener) {
    ByteArrayOutputStream requests =
        new ByteArrayOutputStream() {
          @Override
          public synchronized void write(byte[] bytes, int offset, int length) {
            super.write(bytes, offset, length);
            listener.accept(new String(bytes, offset, length, StandardCharsets.ISO_8859_1));
          }
        };
    try (CuttingProxy proxy = shop().proxy()) {
      proxy.copyRequestsTo(requests);
      Pipeline accounts = table.apply(proxy);
      SmallPieces.during(4096, () -> sync(accounts).counted(inserted(2500)).didNotWarn());
    }
    return requests.toString(StandardCharsets.ISO_8859_1);
  }

  private String inPlainText(CuttingProxy proxy) {
    return inPlainText(shop().urlThrough(proxy));
  }

  private static String inPlainText(String url) {
    return url + (url.contains("?") ? "&" : "?") + "sslMode=disable&allowPublicKeyRetrieval=true";
  }

  private static int count(String requests, String text) {
    return requests.split(text, -1).length - 1;
  }

  /** Changes every row in one transaction, of which the binary log shows nothing. */
  private void payInterest() {
    run("set sql_log_bin = 0", "update accounts set amount = amount + 1");
  }

  private static Runnable theSecondTime(Runnable action) {
    AtomicInteger times = new AtomicInteger();
    return () -> {
      if (times.incrementAndGet() == 2) {
        action.run();
      }
    };
  }

  /** Starts a thread, and returns when the server has its statement. */
  private void startAndAwait(Thread thread, String statement) {
    thread.start();
    String running =
        "select 1 from information_schema.processlist where info like '" + statement + "%'";
    while (thread.isAlive() && source().rows(running).isEmpty()) {
      Thread.onSpinWait();
    }
  }

  private void assertAmounts(String only) {
    assertThat(destination().rows("select distinct amount from accounts")).containsExactly(only);
  }

  @Test
  default void parallelReadHasEveryRowOnce() {
    givenAccounts("InnoDB");

    String requests = requestsOfSync(accounts -> accounts, () -> {});

    assertThat(count(requests, SNAPSHOT)).isEqualTo(4);
    assertThat(count(requests, CUT)).isGreaterThan(10);
    String values = "select id, cast(rate * 8 as decimal(9)), note from accounts order by id";
    assertThat(destination().rows(values)).isEqualTo(source().rows(values));
  }

  @Test
  default void parallelReadKeepsAnUnloggedWriterWaitingUntilItsSnapshotsHaveBegun() {
    givenAccounts("InnoDB");
    Thread writer = new Thread(this::payInterest);

    requestsOfSync(
        accounts -> accounts, theSecondTime(() -> startAndAwait(writer, "update accounts")));

    assertThat(destination().rows("select distinct amount from accounts")).hasSize(1);
  }

  /** The proxy holds the read up until the writer is done, as a stalled network would. */
  @Test
  default void parallelReadThatStallsLosesItsLockAndGivesWayToOneConnection() {
    givenAccounts("InnoDB");

    String requests = requestsOfSync(accounts -> accounts, theSecondTime(this::payInterest));

    assertAmounts("1");
    assertThat(requests).contains(SNAPSHOT).doesNotContain(CUT);
  }

  @Test
  default void parallelReadGivesWayToOneConnectionWhileAWriterIsOpen() throws SQLException {
    givenAccounts("InnoDB");
    try (OpenTransaction writer = new OpenTransaction(source())) {
      writer.execute("update accounts set amount = 1 where id = 0");

      assertThat(requestsOfSync(accounts -> accounts, () -> {}))
          .contains("LOCK TABLES")
          .doesNotContain(SNAPSHOT);
    }
    assertAmounts("0");
  }

  /** The ALTER waits for the workers, and the leader for the ALTER, as an application would. */
  @Test
  default void parallelReadGivesWayToDdlThatArrivesBetweenItsSnapshots() throws Exception {
    givenAccounts("InnoDB");
    FutureTask<Boolean> ddl =
        new FutureTask<>(
            () -> run("set lock_wait_timeout = 20", "alter table accounts comment 'x'"), true);

    AtomicReference<Thread> leader = new AtomicReference<>();
    Semaphore workers = new Semaphore(0);
    Runnable holdLeader =
        () -> {
          if (Thread.currentThread().equals(leader.get())) {
            workers.acquireUninterruptibly(3);
            startAndAwait(new Thread(ddl), "alter table accounts");
          } else {
            workers.release();
          }
        };

    requestsThrough(
        proxy -> pipeline("accounts").from(inPlainText(proxy)),
        before("SHOW GRANTS", () -> leader.set(Thread.currentThread()))
            .andThen(before("accounts` LIMIT 0", holdLeader)));

    assertThat(ddl.get(1, TimeUnit.MINUTES)).isTrue();
  }

  @Test
  default void parallelReadGivesWayToOneConnectionIfTheGrantsCannotBeListed() {
    givenAccounts("InnoDB");
    Runnable rename = () -> run("rename user " + readersAccount() + " to x" + readersAccount());

    assertThat(requestsThrough(asReader(RIGHTS, ""), before("SHOW GRANTS", rename)))
        .contains("SHOW GRANTS")
        .doesNotContain(SNAPSHOT);
  }

  @Test
  default void parallelReadNeedsTheRightToLock() {
    givenAccounts("InnoDB");

    assertThat(requestsOfReader("select", "", accounts -> accounts))
        .contains("SHOW GRANTS")
        .doesNotContain(SNAPSHOT);
  }

  @Test
  default void parallelReadNeedsATableWithSnapshots() {
    givenAccounts("MyISAM");

    assertThat(requestsOfSync(accounts -> accounts, () -> {}))
        .contains("SHOW CREATE TABLE")
        .doesNotContain(SNAPSHOT);
  }

  @Test
  default void parallelReadNeedsAConditionWithoutTheClock() {
    givenAccounts("InnoDB");

    assertThat(
            requestsOfSync(
                accounts -> accounts.option("where", "id < 9 * unix_timestamp()"), () -> {}))
        .contains("unix_timestamp")
        .doesNotContain(SNAPSHOT);
  }

  @Test
  default void parallelReadLeavesHalfOfTheUsersConnectionsFree() {
    givenAccounts("InnoDB");

    String requests = requestsOfReader(RIGHTS, "with max_user_connections 4", accounts -> accounts);

    assertThat(count(requests, SNAPSHOT)).isEqualTo(2);
  }

  @Test
  default void parallelReadNeedsAConditionThatTheUserMayExplain() {
    givenAccounts("InnoDB");
    run("create view wanted as select id from accounts");

    assertThat(
            requestsOfReader(
                RIGHTS, "", accounts -> accounts.option("where", "id in (select id from wanted)")))
        .contains("EXPLAIN")
        .doesNotContain(SNAPSHOT);
  }

  /** A snapshot of the read's own would end the one that the related tables share. */
  @Test
  default void parallelReadLeavesTheSnapshotOfRelatedTablesAlone() {
    givenAccounts("InnoDB");
    run("create table cards (id bigint primary key)", "insert into cards values (1)");
    destination()
        .execute(
            "create table accounts (id bigint primary key, amount int, rate float8, note text)",
            "create table cards (id bigint primary key references accounts)");
    ByteArrayOutputStream requests = new ByteArrayOutputStream();
    try (CuttingProxy proxy = shop().proxy()) {
      proxy.copyRequestsTo(requests);

      SmallPieces.during(4096, () -> pipeline("accounts", "cards").from(inPlainText(proxy)).sync());
    }

    assertThat(count(requests.toString(StandardCharsets.ISO_8859_1), SNAPSHOT)).isOne();
    assertThat(destination().rows("select count(*) from accounts")).containsExactly("2500");
  }

  @Test
  default void parallelReadIsRetriedWhenAConnectionIsCut() {
    givenAccounts("InnoDB");
    try (CuttingProxy proxy = shop().proxy()) {
      proxy.cutOnceAfter(30_000);
      Pipeline accounts = pipeline("accounts").from(shop().urlThrough(proxy));

      SmallPieces.during(4096, () -> sync(accounts).counted(inserted(2500)).warned("Trying again"));
    }
  }
}
