package dev.lockstep.warehouse.bigquery;

import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.CaptureContract;
import dev.lockstep.testing.contract.Share;
import java.nio.file.Path;

@Share(part = 15, of = 24, rotatesAll = true)
final class CaptureIntoBigQueryContractTest extends CaptureContract {
  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.postgres();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return BigQueryDatabase.create();
  }
}
