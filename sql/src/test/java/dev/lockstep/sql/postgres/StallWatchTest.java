package dev.lockstep.sql.postgres;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncListener;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.ConnectionPool;
import dev.lockstep.testing.CuttingProxy;
import dev.lockstep.testing.PostgresDatabase;
import dev.lockstep.testing.PostgresServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A server that no longer answers, against one that is merely slow. */
final class StallWatchTest extends TwoPostgresDatabases {
  @Test
  void silentConnectionIsCutAndTheRunTriesAgain() {
    try (CuttingProxy proxy = CuttingProxy.before(PostgresServer.shared())) {
      Pipeline movements =
          givenMovements(20_000)
              .from(((PostgresDatabase) source()).urlThrough(proxy) + "?stallTimeout=1")
              .listener(
                  new SyncListener() {
                    @Override
                    public void warning(String table, String message) {
                      proxy.mend();
                    }
                  });
      proxy.goSilentAfter(200_000);

      sync(movements).counted(inserted(20_000)).warned("Trying again");

      assertThat(proxy.faults()).isEqualTo(1);
      assertEqualToSource("movements");
    }
  }

  @Test
  void probeThatALoadBalancerSendsToAnotherServerCutsNothing() throws IOException {
    PostgresServer other = PostgresServer.shared().startBackup();
    try (CuttingProxy balancer = CuttingProxy.before(PostgresServer.shared());
        ConnectionPool pool = new ConnectionPool();
        PostgresEngine engine =
            PostgresEngine.forReading(
                PostgresAddress.parse(
                    Endpoint.parse(
                        ((PostgresDatabase) source()).urlThrough(balancer) + "?stallTimeout=0",
                        Path.of("."))),
                pool)) {
      balancer.balanceTo(other);
      engine.watch().toggle();
      IntStream.range(0, 4).forEach(look -> engine.watch().run());
      engine.watch().toggle();

      assertThat(engine.count("SELECT 7")).isEqualTo(7);
    } finally {
      other.stopAndRemove();
    }
  }

  @Test
  void timeoutThatIsNoNumberIsRefusedBeforeConnecting() {
    Pipeline absent = pipeline("t").from(source().url() + "_absent?stallTimeout=soon");

    sync(absent).failed("stallTimeout must be a whole number of seconds");
  }

  @Test
  void queryThatWorksLongerThanTheWatchWaitsIsNotCut() {
    Pipeline slow =
        pipeline("slow")
            .from(source().url() + "?stallTimeout=1")
            .option("query", "select 7 as id from pg_sleep(4.5)");

    sync(slow).counted(inserted(1)).didNotWarn();

    assertRows("select id from slow", "7");
  }
}
