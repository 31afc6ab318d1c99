package dev.lockstep.warehouse.motherduck;

import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Share;
import dev.lockstep.testing.contract.SyncContract;
import dev.lockstep.testing.given.RunsOnGivenServer;
import java.nio.file.Path;

@RunsOnGivenServer("md")
@Share(part = 4, of = 24, rotatesAll = true)
final class MotherDuckToDuckDbContractTest extends SyncContract {
  @Override
  protected TestDatabase newSource(Path folder) {
    return MotherDuckDatabase.create(folder);
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.duckdb(folder);
  }
}
