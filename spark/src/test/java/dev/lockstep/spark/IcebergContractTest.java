package dev.lockstep.spark;

import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.ColumnDefaultContract;
import java.nio.file.Path;

final class IcebergContractTest extends SparkContract implements ColumnDefaultContract {
  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.iceberg(folder);
  }
}
