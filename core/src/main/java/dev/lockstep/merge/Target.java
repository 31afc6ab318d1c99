package dev.lockstep.merge;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.pipeline.Option;
import dev.lockstep.text.Sql;
import dev.lockstep.text.UserSql;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The stored rows that incoming ones are compared with.
 *
 * @param address expressions over the relation that together address a row
 * @param tombstones the remembered versions of deleted keys, if there are any
 */
public record Target(
    String relation, TableSchema schema, List<String> address, @Nullable String tombstones) {

  /** The next step when an insert meets its own key. */
  public static final String OUTSIDE_PREDICATES =
      "If the key exists outside incremental_predicates, widen or remove them.";

  /** The column of the classified relation that holds a part of the stored row's address. */
  public static String addressColumn(int part) {
    return "_lockstep_row" + part;
  }

  List<String> addressColumns() {
    return IntStream.range(0, address.size()).mapToObj(Target::addressColumn).toList();
  }

  /** How many rows the table holds now; under scd2, current rows. */
  public long count(Engine engine, MergeRules rules) {
    return engine.count(
        "SELECT count(*) FROM " + rows(engine.dialect(), rules, List.of()) + " AS target");
  }

  /** True where {@code target} is the stored row that the classified row {@code source} names. */
  public String isAddressed() {
    return Sql.all(
        IntStream.range(0, address.size())
            .mapToObj(part -> "target." + address.get(part) + " = source." + addressColumn(part))
            .toList());
  }

  /** The rows that meet the conditions, with their addresses; under scd2, only current rows. */
  String rows(Dialect dialect, MergeRules rules, List<String> conditions) {
    List<String> all = new ArrayList<>(conditions);
    if (rules.keepsHistory()) {
      all.add(dialect.quote(Columns.get(schema.columns(), MergeRules.VALID_TO)) + " IS NULL");
    }
    StringBuilder list = new StringBuilder();
    for (int part = 0; part < address.size(); part++) {
      list.append(address.get(part)).append(" AS ").append(addressColumn(part)).append(", ");
    }
    return "(SELECT %starget.* FROM %s AS target WHERE %s)".formatted(list, relation, Sql.all(all));
  }

  /** The rows that {@code incremental_predicates} and the conditions leave to search. */
  String searched(Dialect dialect, MergeRules rules, List<String> conditions) {
    List<String> all = new ArrayList<>(conditions);
    for (String predicate : rules.options().list(Option.INCREMENTAL_PREDICATES)) {
      all.add(UserSql.enclose(UserSql.replace(predicate, "DBT_INTERNAL_DEST", "target")));
    }
    return rows(dialect, rules, all);
  }
}
