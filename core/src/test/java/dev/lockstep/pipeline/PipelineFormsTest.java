package dev.lockstep.pipeline;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.types.Kind;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The ways in which people write a pipeline file, and its limits. */
final class PipelineFormsTest {
  @TempDir Path folder;

  private Options optionsOf(String table) {
    return PipelineText.read(folder, "tables:\n  t: " + table).declared().get(0).options();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{types: {a: decimal(18,2), b c: DECIMAL(9, 2)}}",
        "{types: {a: 'numeric(18, 2)', b c: 'decimal(9,2)'}}",
        "{types: 'a=decimal(18,2), b c=decimal(9,2)'}",
        "\n    types:\n      a: decimal(18,2)\n      b c: decimal(9,2)"
      })
  void typesAreReadInAnyStyle(String table) {
    assertThat(optionsOf(table).types())
        .containsExactly(
            new DeclaredType("a", Kind.DECIMAL, 18, 2),
            new DeclaredType("b c", Kind.DECIMAL, 9, 2));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {types: {a: bigin}}        | Did you mean "bigint"
      {types: {a: decimal}}      | decimal(p,s)
      {types: {a: varchar(9)}}   | only a decimal
      {types: a}                 | amount=text
      {on_bad_value: quarantin}  | Did you mean "quarantine"
      {naming: camel}            | keep, snake_case
      """)
  void wrongChoiceIsNamedWithItsLine(String table, String advice) {
    assertThatThrownBy(() -> optionsOf(table)).hasMessageContainingAll("line 2", advice);
  }

  @Test
  void singleValueStandsForAList() {
    assertThat(PipelineText.names(PipelineText.read(folder, "tables: orders").declared()))
        .containsExactly("orders");
    assertThat(optionsOf("{key: id}").list(Option.KEY)).containsExactly("id");
  }

  @Test
  void tablesShareOptionsThroughAnAnchor() {
    PipelineSpec spec =
        PipelineText.read(
            folder, "tables:\n  a: &shared {key: id, cursor: x}\n  b: {<<: *shared, cursor: y}");

    assertThat(spec.declared().get(1).options().list(Option.KEY)).containsExactly("id");
    assertThat(spec.declared().get(1).options().list(Option.CURSOR)).containsExactly("y");
  }

  @Test
  void aliasesPastTheLimitsAreRefused() {
    String wide = "&wide {columns: [" + "column, ".repeat(10_000) + "]}\n";

    assertThatThrownBy(() -> optionsOf(wide + aliases(1_000))).hasMessageContaining("30 MB");
    assertThatThrownBy(() -> optionsOf(wide + aliases(10_001)))
        .hasMessageContaining("10,000 aliases");
    assertThatThrownBy(() -> optionsOf("&own {key: [*own]}")).hasMessageContaining("30 MB");
  }

  private static String aliases(int count) {
    return IntStream.range(0, count).mapToObj(i -> "  t" + i + ": *wide\n").collect(joining());
  }
}
