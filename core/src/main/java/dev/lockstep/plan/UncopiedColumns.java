package dev.lockstep.plan;

import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.run.TableContext;
import dev.lockstep.types.Columns;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The columns that a sync does not write, and that a check therefore cannot compare.
 *
 * @param excluded left out by name, with {@code columns} or {@code exclude_columns}
 * @param ignored the source's other columns that are not copied: new ones under {@code
 *     on_schema_change: ignore}, and those that the destination computes
 * @param frozen stored columns that the source no longer has, and that are not excluded
 */
public record UncopiedColumns(List<String> excluded, List<String> ignored, List<String> frozen) {
  public static final UncopiedColumns NONE = new UncopiedColumns(List.of(), List.of(), List.of());

  public static UncopiedColumns of(
      TableContext context, TableMapping mapping, DestinationStatus status) {
    List<String> inSource =
        Columns.names(
            Columns.without(mapping.source().schema().columns(), Columns.names(mapping.columns())));
    // Change files need not repeat every column, so one that the new files lack is not gone.
    List<String> gone =
        status.usesLedger() ? List.of() : Columns.names(mapping.removedFromSource());
    Options options = status.options();
    ColumnNames names = status.names(context);
    Predicate<String> isExcluded =
        column ->
            lists(names, Option.EXCLUDE_COLUMNS, column)
                || (options.has(Option.COLUMNS) && !lists(names, Option.COLUMNS, column));
    return new UncopiedColumns(
        Stream.concat(inSource.stream(), gone.stream()).filter(isExcluded).toList(),
        inSource.stream().filter(isExcluded.negate()).toList(),
        gone.stream().filter(isExcluded.negate()).toList());
  }

  private static boolean lists(ColumnNames names, Option option, String column) {
    return names.options().list(option).stream()
        .anyMatch(name -> names.isCalled(column, name) || names.isCalled(name, column));
  }

  public List<String> all() {
    return Stream.of(excluded, ignored, frozen).flatMap(List::stream).toList();
  }
}
