package dev.lockstep.sql.mysql.binlog;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.capture.CapturedTable;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.text.Errors;
import dev.lockstep.types.Column;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads a table's {@link KeyLayout} from the catalog. Foreign keys come from SHOW CREATE TABLE,
 * because MariaDB's information_schema hides their actions from a user who may only read.
 */
record LayoutLookup(BinlogServer server, BinlogSettings settings) {
  /** The table's changes cannot be named by key. The message completes "…, because". */
  static final class NotCapturable extends Exception {
    private static final long serialVersionUID = 1;

    NotCapturable(String reason) {
      super(reason);
    }
  }

  /** The rows of other engines, such as MEMORY or FEDERATED, can change without being logged. */
  private static final Set<String> ENGINES = Set.of("InnoDB", "MyISAM", "Aria");

  /** A relation is a table's name, or a query that ends with it. */
  private static final Pattern RELATION =
      Pattern.compile("(?:^| FROM )`((?:[^`]|``)++)`\\.`((?:[^`]|``)++)`\\)?$");

  /** The session's sql_mode makes the server put names in double quotes. */
  private static final String NAME = "\"(?:[^\"]|\"\")++\"";

  private static final Pattern FOREIGN_KEY =
      Pattern.compile(
          "(?m)^  CONSTRAINT N FOREIGN KEY \\((?:N,? ?)+\\) REFERENCES (?:(?<schema>N)\\.)?(?<table>N) \\((?<columns>(?:N,? ?)+)\\)(?<actions>.*)"
              .replaceAll("\\bN\\b", Matcher.quoteReplacement(NAME)));

  KeyLayout of(CapturedTable table) throws NotCapturable {
    TableName name = nameOf(table);
    Row about = about(name);
    if (table.key().isEmpty()) {
      throw new NotCapturable("it has no key. Give it a primary key, or set key.");
    } else if (!ENGINES.contains(about.text(1))) {
      throw new NotCapturable(
          "the rows of its engine, %s, can change without being logged. Use InnoDB."
              .formatted(about.text(1)));
    }
    String definition = definition(name);
    List<Row> columns = columns(name);
    List<KeyColumn> key = new ArrayList<>();
    for (Column part : table.key()) {
      key.add(keyColumn(columns, part.name()));
    }
    Map<TableName, KeyLayout.Ancestor> ancestors = new LinkedHashMap<>();
    if (!settings.logsCascades()) {
      addAncestors(name, definition, ancestors);
    }
    return KeyLayout.of(
        String.join(
            "\n",
            settings.fingerprint(),
            about.textOrNull(2),
            definition.replaceFirst("(?m)^(\\) ENGINE=\\w+) AUTO_INCREMENT=\\d+", "$1")),
        name,
        columns.size(),
        key,
        List.copyOf(ancestors.values()));
  }

  TableName nameOf(CapturedTable table) {
    Matcher name = RELATION.matcher(table.relation());
    if (!name.find()) {
      throw notATable();
    }
    return new TableName(name.group(1).replace("``", "`"), name.group(2).replace("``", "`"))
        .foldedFor(server);
  }

  private Row about(TableName table) {
    Dialect dialect = server.engine().dialect();
    return server
        .engine()
        .query(
            """
            SELECT table_name, engine, CAST(create_time AS CHAR) FROM information_schema.tables
            WHERE table_schema = %s AND table_name = %s AND table_type <> 'VIEW'"""
                .formatted(dialect.literal(table.schema()), dialect.literal(table.name())))
        .stream()
        .filter(row -> new TableName(table.schema(), row.text(0)).foldedFor(server).equals(table))
        .findFirst()
        .orElseThrow(LayoutLookup::notATable);
  }

  private static LockstepException notATable() {
    return Errors.refused(
        "capture: log needs a table, because the binary log has no rows for a view. Capture the view's tables, or use cursor.");
  }

  private String definition(TableName table) throws NotCapturable {
    String name = table.quoted(server.engine().dialect());
    try {
      return server.engine().query("SHOW CREATE TABLE " + name).get(0).text(1);
    } catch (LockstepException e) {
      if (BinlogServer.isMissingTable(e)) {
        throw new NotCapturable(
            "a foreign key refers to %s, which does not exist.".formatted(table));
      } else if (!BinlogServer.isDenied(e)) {
        throw e;
      }
      throw new NotCapturable(
          "the user may not see the columns and foreign keys of %s. An administrator can run: GRANT SELECT ON %s TO %s;"
              .formatted(table, name, settings.account()));
    }
  }

  private List<Row> columns(TableName table) {
    return server
        .engine()
        .query("SHOW FULL COLUMNS FROM " + table.quoted(server.engine().dialect()));
  }

  private static int place(List<Row> columns, String name) throws NotCapturable {
    for (int place = 0; place < columns.size(); place++) {
      if (columns.get(place).text(0).equalsIgnoreCase(name)) {
        return place;
      }
    }
    throw new NotCapturable("the column \"%s\" is not in the catalog.".formatted(name));
  }

  private static KeyColumn keyColumn(List<Row> columns, String name) throws NotCapturable {
    int place = place(columns, name);
    Row row = columns.get(place);
    String collation = row.textOrNull(2);
    KeyColumn column =
        new KeyColumn(place, row.text(1), collation == null ? "" : collation.split("_", 2)[0]);
    if (String.valueOf(row.textOrNull(6)).matches(".*(VIRTUAL|STORED) GENERATED.*")) {
      throw new NotCapturable(
          "its key column \"%s\" is generated. Set key to other columns.".formatted(name));
    } else if (!column.isDecodable()) {
      throw new NotCapturable(
          "its key column \"%s\" has the type %s, which Lockstep does not read from the binary log. Set key to other columns."
              .formatted(name, row.text(1)));
    }
    return column;
  }

  /** Adds the tables whose changes cascade to a child, and theirs in turn. */
  private void addAncestors(
      TableName child, String definition, Map<TableName, KeyLayout.Ancestor> found)
      throws NotCapturable {
    for (Matcher key = FOREIGN_KEY.matcher(definition); key.find(); ) {
      boolean onDelete = key.group("actions").matches(".*ON DELETE (CASCADE|SET).*");
      boolean onUpdate = key.group("actions").matches(".*ON UPDATE (CASCADE|SET).*");
      if (!onDelete && !onUpdate) {
        continue;
      }
      String schema = key.group("schema") == null ? child.schema() : unquoted(key.group("schema"));
      TableName parent = new TableName(schema, unquoted(key.group("table"))).foldedFor(server);
      KeyLayout.Ancestor known = found.get(parent);
      String unvisited = known == null ? definition(parent) : "";
      Set<Integer> places = new TreeSet<>(known == null ? List.of() : known.onUpdate());
      if (onUpdate) {
        List<Row> columns = columns(parent);
        for (Matcher name = Pattern.compile(NAME).matcher(key.group("columns")); name.find(); ) {
          places.add(place(columns, unquoted(name.group())));
        }
      }
      found.put(
          parent,
          new KeyLayout.Ancestor(
              parent, onDelete || (known != null && known.onDelete()), List.copyOf(places)));
      addAncestors(parent, unvisited, found);
    }
  }

  private static String unquoted(String name) {
    return name.substring(1, name.length() - 1).replace("\"\"", "\"");
  }
}
