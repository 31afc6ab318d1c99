package dev.lockstep.pipeline;

import static dev.lockstep.Refusals.assertWrongUsage;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TableOrderTest {
  @TempDir Path folder;

  @Test
  void tablesFollowWhatTheyWaitForAndOtherwiseTheFile() {
    assertThat(sorted("{report: {after: [lines, orders]}, lines: {after: orders}, z: , orders: }"))
        .containsExactly("orders", "lines", "report", "z");
  }

  @Test
  void wildcardDoesNotMakeATableWaitForItself() {
    assertThat(sorted("{totals: {after: '*'}, a: , b: }")).containsExactly("a", "b", "totals");
  }

  @Test
  void tableOutsideTheRunIsNotWaitedFor() {
    TableSpec lines = tables("{lines: {after: orders}, orders: }").get(0);

    assertThat(new TableOrder(List.of(lines)).before(lines)).isEmpty();
  }

  @Test
  void cycleIsSpelledOut() {
    assertWrongUsage(
        () -> sorted("{a: {after: b}, b: {after: c}, c: {after: a}}"),
        "line 1",
        "a after b after c after a");
  }

  @Test
  void unknownNameGetsTheNearest() {
    assertWrongUsage(
        () -> TableOrder.checkNames(tables("{lines: {after: ordrs}, orders: }")),
        "ordrs",
        "Did you mean \"orders\"?");
  }

  private List<String> sorted(String entries) {
    return PipelineText.names(new TableOrder(tables(entries)).sorted());
  }

  private List<TableSpec> tables(String entries) {
    return PipelineText.read(folder, "tables: " + entries).declared();
  }
}
