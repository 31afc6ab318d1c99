package dev.lockstep.sql.postgres;

import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;

/** PostgreSQL at both ends. */
abstract class TwoPostgresDatabases extends TwoDatabases {
  @Override
  protected final TestDatabase newSource(Path folder) {
    return TestDatabase.postgres();
  }

  @Override
  protected final TestDatabase newDestination(Path folder) {
    return TestDatabase.postgres();
  }
}
