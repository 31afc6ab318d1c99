package dev.lockstep.dlt;

import dev.lockstep.connector.Dialect;
import dev.lockstep.connector.Engine;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.Changes;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.pipeline.Naming;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.util.List;
import java.util.UUID;

/** What dlt puts into a table: its spelling of names, and two columns that no row may lack. */
public final class DltTable {
  private static final String ID = "_dlt_id";
  private static final String LOAD_ID = "_dlt_load_id";

  private DltTable() {}

  public static boolean isOne(List<Column> stored) {
    return stored.stream().anyMatch(DltTable::isBookkeeping);
  }

  private static boolean isBookkeeping(Column column) {
    return (column.name().equals(ID) || column.name().equals(LOAD_ID))
        && column.type().kind() == Kind.TEXT;
  }

  /** The name that dlt's default convention gives; it has no letters but ASCII's. */
  public static String spelling(String name) {
    String plain =
        name.strip()
            .replaceAll("[+*]", "x")
            .replace('-', '_')
            .replace('@', 'a')
            .replace('|', 'l')
            .replaceAll("\\W+", "_");
    String words = Naming.parted(plain).replaceFirst("^(?=\\d)", "_");
    return words.replaceAll("_(?=_*$)", "x").replaceAll("_+", "_");
  }

  /** The same changes, in which a new row also has an id of its own and the time of the run. */
  public static Changes withBookkeeping(Engine engine, Changes changes) {
    MergeRules rules = changes.rules();
    List<Column> columns =
        Columns.without(changes.target().schema().columns(), Columns.names(rules.columns()))
            .stream()
            .filter(DltTable::isBookkeeping)
            .toList();
    if (columns.isEmpty() || changes.count(Action.INSERT, Action.UPDATE) == 0) {
      return changes;
    }
    Dialect dialect = engine.dialect();
    String run = dialect.literal(Digest.of(UUID.randomUUID().toString()));
    String time =
        dialect.literal(BigDecimal.valueOf(System.currentTimeMillis(), 3).toPlainString());
    String values =
        Sql.list(
            columns,
            column ->
                (column.name().equals(ID)
                        ? dialect.concat(
                            List.of(
                                run,
                                dialect.asText("row_number() OVER (" + dialect.inAnyOrder() + ")")))
                        : dialect.asText(time))
                    + " AS "
                    + dialect.quote(column));
    String relation =
        engine.scratch(
            "_lockstep_booked",
            "SELECT source.*, " + values + " FROM " + changes.relation() + " AS source");
    return new Changes(
        relation,
        rules.alsoInserting(columns),
        changes.target(),
        changes.actions(),
        changes.counts(),
        changes.keyIsUnique());
  }
}
