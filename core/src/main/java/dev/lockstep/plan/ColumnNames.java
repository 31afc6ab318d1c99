package dev.lockstep.plan;

import dev.lockstep.dlt.DltTable;
import dev.lockstep.pipeline.DeclaredType;
import dev.lockstep.pipeline.Options;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * How a table's column names go from the source to the destination, and to its options.
 *
 * @param stored the destination's columns; none if it has no such table
 * @param dlt the table as dlt loaded it, if it did
 */
record ColumnNames(Options options, List<Column> stored, Optional<DltTable> dlt) {
  /** The name of a column that is created for a source's. */
  String created(String source) {
    return options.naming().apply(source);
  }

  /**
   * The destination's column for a source's, under any spelling that it may have been given.
   *
   * @param cut shortens a name as the destination would
   */
  Optional<Column> stored(String source, UnaryOperator<String> cut) {
    return dltColumn(source).or(() -> ownColumn(source, cut));
  }

  /** A column under Lockstep's own spelling that repeats one of dlt's, and is not written. */
  Optional<Column> duplicateOfDltColumn(String source, UnaryOperator<String> cut) {
    return dltColumn(source)
        .flatMap(dlts -> ownColumn(source, cut).filter(own -> !own.equals(dlts)));
  }

  private Optional<Column> dltColumn(String source) {
    return dlt.flatMap(table -> table.columnFor(source));
  }

  private Optional<Column> ownColumn(String source, UnaryOperator<String> cut) {
    return Columns.find(stored, cut.apply(created(source)))
        .or(() -> Columns.find(stored, cut.apply(source)));
  }

  /** The source's spelling of names from an option, which may be the destination's. */
  List<String> inSource(List<Column> source, List<String> names) {
    return Sql.each(
        names,
        name ->
            Columns.find(source, name).isPresent()
                ? name
                : Columns.names(source).stream()
                    .filter(column -> isCalled(column, name))
                    .findFirst()
                    .orElse(name));
  }

  boolean isCalled(String source, String name) {
    return source.equalsIgnoreCase(name)
        || created(source).equalsIgnoreCase(name)
        || dltColumn(source).filter(column -> column.name().equals(name)).isPresent();
  }

  /** What {@code types} says of a source's column. */
  Optional<DeclaredType> declared(String source) {
    List<DeclaredType> types = options.types();
    return types.stream()
        .filter(type -> type.column().equals(source))
        .findFirst()
        .or(() -> types.stream().filter(type -> isCalled(source, type.column())).findFirst());
  }
}
