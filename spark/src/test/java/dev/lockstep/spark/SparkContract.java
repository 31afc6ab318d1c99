package dev.lockstep.spark;

import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.LiveSourceContract;
import dev.lockstep.testing.contract.RequiredColumnContract;
import dev.lockstep.testing.contract.SyncContract;
import java.nio.file.Path;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * The contract with Spark as the engine. All of it takes too long for every build, so it runs with
 * {@code -Dlockstep.spark=all}.
 */
@ExtendWith(LocalSpark.class)
@org.junit.jupiter.api.condition.EnabledIfSystemProperty(named = "lockstep.spark", matches = "all")
abstract class SparkContract extends SyncContract
    implements LiveSourceContract, RequiredColumnContract {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.postgres();
  }
}
