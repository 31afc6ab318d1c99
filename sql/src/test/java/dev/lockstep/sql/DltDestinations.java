package dev.lockstep.sql;

import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.TwoDatabases;
import java.nio.file.Path;
import org.junit.jupiter.params.Parameter;

/** A PostgreSQL source, and a destination of the kind that the test class is run with. */
abstract class DltDestinations extends TwoDatabases {
  @Parameter String to;

  @Override
  protected TestDatabase newSource(Path folder) {
    return TestDatabase.postgres();
  }

  @Override
  protected TestDatabase newDestination(Path folder) {
    return TestDatabase.of(to, folder);
  }
}
