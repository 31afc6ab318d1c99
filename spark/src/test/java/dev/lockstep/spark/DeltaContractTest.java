package dev.lockstep.spark;

import dev.lockstep.testing.TestDatabase;
import java.nio.file.Path;

final class DeltaContractTest extends SparkContract {
  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.delta(folder);
  }
}
