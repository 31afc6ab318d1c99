package dev.lockstep.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class SparkMainTest {
  @ParameterizedTest
  @CsvSource({
    "pipeline.yaml, sync pipeline.yaml",
    "--table check pipeline.yaml, sync --table check pipeline.yaml",
    "check pipeline.yaml, check pipeline.yaml",
    "--json check, --json check",
    "status pipeline.yaml, status pipeline.yaml",
    "--version, --version"
  })
  void lineWithoutACommandIsASync(String given, String run) {
    assertThat(String.join(" ", SparkMain.withCommand(List.of(given.split(" "))))).isEqualTo(run);
  }
}
