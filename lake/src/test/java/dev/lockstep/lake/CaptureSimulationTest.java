package dev.lockstep.lake;

import dev.lockstep.testing.contract.Share;
import dev.lockstep.testing.simulation.Simulation;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The fault simulation of change capture. The destinations take turns. */
@Share(part = 1, of = 7)
final class CaptureSimulationTest {
  @ParameterizedTest
  @CsvSource({
    "postgresql, 0",
    "mariadb, 1",
    "duckdb, 2",
    "sqlite, 3",
    "iceberg, 4",
    "delta, 5",
    "parquet, 0"
  })
  void tablesSurviveFailures(String destination, int firstStory, @TempDir Path folder) {
    Simulation.runWithCapture(destination, firstStory, 1, folder);
  }
}
