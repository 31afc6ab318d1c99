package dev.lockstep.pipeline;

import static dev.lockstep.Refusals.assertWrongUsage;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class TableSelectionTest {
  private static final List<String> IN_SOURCE = List.of("dim_date", "dim_shop", "log", "orders");

  private PipelineSpec spec;

  @BeforeEach
  void readFile(@TempDir Path folder) {
    spec =
        PipelineText.read(
            folder,
            """
        tables:
          "dim_*": {key: by_wildcard}
          dim_date: {key: by_name}
          "d*": {key: by_later_wildcard}
          orders: {key: id}
        """);
  }

  @Test
  void exactNameBeatsAWildcardAndAnEarlierWildcardALaterOne() {
    assertThat(select(spec))
        .map(table -> table.name() + " " + table.options().list(Option.KEY))
        .containsExactly("dim_shop [by_wildcard]", "dim_date [by_name]", "orders [id]");
  }

  @Test
  void exclusionBeatsSelection() {
    assertThat(
            PipelineText.names(
                select(spec.including(List.of("dim_*")).excluding(List.of("*_date")))))
        .containsExactly("dim_shop");
  }

  @Test
  void selectionByNameDoesNotListTheSource() {
    List<TableSpec> listed = new ArrayList<>();
    List<TableSpec> tables =
        TableSelection.select(
            spec.including(List.of("dim_shop")),
            wildcard -> {
              listed.add(wildcard);
              return IN_SOURCE;
            });

    assertThat(PipelineText.names(tables)).containsExactly("dim_shop");
    assertThat(listed).isEmpty();
  }

  @Test
  void unknownTableGetsTheNearestName() {
    assertWrongUsage(
        () -> select(spec.including(List.of("ordrs"))), "ordrs", "Did you mean \"orders\"?");
  }

  @Test
  void withoutAFileTheSelectedNamesAreTheTables() {
    assertThat(
            PipelineText.names(
                select(PipelineSpec.EMPTY.including(List.of("orders", "l*", "orders")))))
        .containsExactly("orders", "log");
    assertWrongUsage(() -> select(PipelineSpec.EMPTY), "--table");
  }

  private static List<TableSpec> select(PipelineSpec pipeline) {
    return TableSelection.select(pipeline, wildcard -> IN_SOURCE);
  }
}
