package dev.lockstep.warehouse.snowflake;

import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.CaptureContract;
import dev.lockstep.testing.contract.Share;
import java.nio.file.Path;

@Share(part = 21, of = 24, rotatesAll = true)
final class CaptureIntoSnowflakeContractTest extends CaptureContract {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.postgres();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return SnowflakeDatabase.standIn();
  }
}
