package dev.lockstep.plan;

import dev.lockstep.engine.Dialect;
import dev.lockstep.pipeline.Options;
import dev.lockstep.text.Sql;
import dev.lockstep.text.UserSql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Optional;

/**
 * A run's {@code scope}, for each place where it applies. Each list is empty if there is none.
 *
 * @param source conditions in the source's SQL
 * @param stored conditions on stored rows, in the destination's names
 * @param staged conditions on the rows that were read, where the source has not applied the scope
 */
public record Scope(List<String> source, List<String> stored, List<String> staged) {
  /**
   * Two engines may disagree on whether a text or a converted value is in scope. With a key, {@code
   * DeleteConfirmation} looks up the missing rows before they are deleted. Without one, the whole
   * source is read and only the destination applies the scope.
   */
  public static Scope of(TableMapping mapping, Options options, Dialect destination) {
    List<String> scope = options.scope().stream().toList();
    List<String> renamed =
        Sql.each(
            scope,
            sql ->
                UserSql.rename(
                    sql,
                    name -> storedColumn(mapping, name).map(Column::name),
                    destination::quote));
    List<String> stored = Sql.each(renamed, sql -> destination.ignoringAlias("target", sql));
    return isLeftToDestination(mapping, options)
        ? new Scope(List.of(), stored, renamed)
        : new Scope(scope, stored, List.of());
  }

  private static boolean isLeftToDestination(TableMapping mapping, Options options) {
    return mapping.key().isEmpty()
        && options.scope().stream()
            .flatMap(sql -> UserSql.names(sql).stream())
            .flatMap(name -> storedColumn(mapping, name).stream())
            .anyMatch(
                column ->
                    mapping.rules().toleratesBadValues()
                        || !comparesAlike(
                            mapping.sourceOf(column).type().kind(), column.type().kind()));
  }

  private static boolean comparesAlike(Kind source, Kind stored) {
    return (source.isExactNumber() && stored.isExactNumber())
        || (source == stored && (source.isDateOrTimestamp() || source == Kind.BOOLEAN));
  }

  private static Optional<Column> storedColumn(TableMapping mapping, String sourceName) {
    return Columns.find(mapping.columns(), sourceName)
        .map(column -> mapping.rules().columns().get(mapping.columns().indexOf(column)));
  }
}
