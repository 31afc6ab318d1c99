package dev.lockstep.warehouse.motherduck;

import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.CaptureContract;
import dev.lockstep.testing.contract.Share;
import java.nio.file.Path;

@Share(part = 5, of = 24, rotatesAll = true)
final class CaptureIntoMotherDuckContractTest extends CaptureContract {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.postgres();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return MotherDuckDatabase.standIn(folder);
  }
}
