package dev.lockstep.warehouse.clickhouse;

import dev.lockstep.connector.TableTransaction;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Changes a column by copying its table. ClickHouse's own ALTER refuses a column of the sort order,
 * and leaves the table unreadable if a value does not fit a new type.
 */
final class TableRebuild {
  /** A text, a quoted name, or a word that is not a function's name. */
  private static final Pattern TOKEN =
      Pattern.compile("'(?:[^'\\\\]|\\\\.)*+'|`(?:[^`\\\\]|\\\\.)*+`|\\b\\w++(?!\\()");

  private final ClickHouseCatalog catalog;
  private final ClickHouseSession session;
  private final ClickHouseDialect dialect;
  private final String table;
  private final String relation;
  private final List<Column> columns;

  TableRebuild(ClickHouseCatalog catalog, String table) {
    this.catalog = catalog;
    this.session = catalog.engine();
    this.dialect = session.dialect();
    this.table = table;
    this.relation = catalog.relation(table);
    this.columns =
        Columns.writable(
            catalog.find(table).orElseThrow(TableTransaction::conflict).schema().columns());
  }

  /** {@code edit} changes the part of the CREATE statement that follows the table's name. */
  private void rebuild(UnaryOperator<String> edit, Function<Column, String> value) {
    catalog
        .commits()
        .rebuild(
            table,
            original -> edit.apply(original.afterName()),
            "SELECT " + Sql.list(columns, value) + " FROM " + relation);
  }

  void rename(String from, String to) {
    Set<String> spellings = Set.of(from, ClickHouseDialect.quoted(from, '`'));
    String name = Matcher.quoteReplacement(ClickHouseDialect.quoted(to, '`'));
    rebuild(
        definition ->
            TOKEN
                .matcher(definition)
                .replaceAll(token -> spellings.contains(token.group()) ? name : "$0"),
        dialect::quote);
  }

  void widen(Column column) {
    Column old = Columns.get(columns, column.name());
    String name = dialect.quote(old);
    boolean emptyIsNull = column.is(Column.Trait.RETYPED) && old.type().kind() == Kind.TEXT;
    String stored = emptyIsNull ? "nullIf(" + name + ", '')" : name;
    String converted =
        old.type().kind() == Kind.TEXT || column.type().kind() == Kind.TEXT
            ? dialect.fromText(dialect.asText(stored, old.type()), column.type())
            : column.type().cast(stored);
    if (session.exists(relation, stored + " IS NOT NULL AND " + converted + " IS NULL")) {
      throw Errors.refused(
          "The column \"%s\" must become %s, which does not hold all its stored values. Give it a wider type, and run again.",
          old.name(), column.type());
    }
    rebuild(
        definition -> widened(definition, old, column),
        each -> each.equals(old) ? converted : dialect.quote(each));
  }

  private String widened(String definition, Column old, Column column) {
    String type =
        session
            .texts(
                "SELECT type%s AND name = %s"
                    .formatted(catalog.fromSystem("columns", table), dialect.literal(old.name())))
            .get(0);
    String name = ClickHouseDialect.quoted(old.name(), '`') + " ";
    String[] around =
        definition.split("(?<=\\(|, )" + Pattern.quote(name + type) + "(?=[ ,)])", -1);
    if (around.length != 2) {
      throw Errors.refused(
          "The column \"%s\" must become %s. Change it with ALTER TABLE, and run again.",
          old.name(), column.type());
    }
    return around[0]
        + name
        + (old.is(Column.Trait.NOT_NULL)
            ? column.type().sqlName()
            : "Nullable(" + column.type() + ")")
        + around[1];
  }
}
