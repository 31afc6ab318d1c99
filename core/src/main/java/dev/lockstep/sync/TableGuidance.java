package dev.lockstep.sync;

import dev.lockstep.connector.Guidance;
import dev.lockstep.pipeline.DeclaredType;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.text.UserSql;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A table's options and its destination's columns, as a source's guidance. */
public record TableGuidance(Options options, List<Column> stored, Predicate<ColumnType> keptAsText)
    implements Guidance {

  /** For a destination that is not known. */
  public TableGuidance(Options options, List<Column> stored) {
    this(options, stored, type -> false);
  }

  @Override
  public boolean tableExists() {
    return !stored.isEmpty();
  }

  @Override
  public Optional<ColumnType> type(String sourceColumn) {
    ColumnNames names = new ColumnNames(options, stored);
    return names
        .stored(sourceColumn, name -> name)
        .map(Column::type)
        .or(() -> names.declared(sourceColumn).map(DeclaredType::portable));
  }

  @Override
  public boolean uses(String column) {
    boolean copied =
        !names(Option.EXCLUDE_COLUMNS, column)
            && (!options.has(Option.COLUMNS) || names(Option.COLUMNS, column));
    return copied
        || names(Option.CURSOR, column)
        || Stream.of(Option.WHERE, Option.SCOPE, Option.DELETE_WHEN)
            .flatMap(option -> options.sql(option).stream())
            .flatMap(sql -> UserSql.names(sql).stream())
            .anyMatch(column::equalsIgnoreCase);
  }

  @Override
  public boolean isKey(String column) {
    return names(Option.KEY, column);
  }

  private boolean names(Option option, String column) {
    return options.list(option).stream()
        .anyMatch(name -> new ColumnNames(options, stored).isCalled(column, name));
  }

  @Override
  public int precisionFor(int digits) {
    int usual = ColumnType.inferredPrecision(digits);
    return digits <= ColumnType.DOUBLE_DIGITS
            && keptAsText.test(new ColumnType(Kind.DECIMAL, usual, 1, "", "decimal"))
        ? ColumnType.DOUBLE_DIGITS
        : usual;
  }
}
