package dev.lockstep.warehouse.snowflake;

import static dev.lockstep.warehouse.snowflake.SnowflakeSql.name;
import static dev.lockstep.warehouse.snowflake.SnowflakeSql.nameInDuckDb;
import static dev.lockstep.warehouse.snowflake.SnowflakeSql.require;
import static dev.lockstep.warehouse.snowflake.SnowflakeSql.source;

import dev.lockstep.warehouse.snowflake.SnowflakeSql.Node;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** What Snowflake's catalog knows about a table or view, and DuckDB's does not. */
final class StandInTable {
  final String created = UUID.randomUUID().toString();
  final String kind;
  final Map<String, String> types = new HashMap<>();
  final Map<String, String> comments = new HashMap<>();
  final List<String> primaryKey = new ArrayList<>();
  String comment = "";
  long changes;

  StandInTable(String kind) {
    this.kind = kind;
  }

  /** Notes the parts of CREATE TABLE, and returns DuckDB's. A key is noted but not enforced. */
  String define(List<Node> list) throws SQLException {
    List<String> columns = new ArrayList<>();
    for (List<Node> part : SnowflakeSql.split(list, ",")) {
      if (part.get(0).is("primary")) {
        SnowflakeSql.split(part.get(2).inner(), ",")
            .forEach(key -> primaryKey.add(name(key.get(0).text())));
      } else {
        columns.add(defineColumn(part));
      }
    }
    return String.join(", ", columns);
  }

  String defineColumn(List<Node> part) throws SQLException {
    String column = name(part.get(0).text());
    int end = part.size() > 2 && (part.get(2).isGroup() || part.get(2).is("precision")) ? 3 : 2;
    String type = SnowflakeSql.type(part.subList(1, end));
    String rest = " " + source(part.subList(end, part.size()));
    boolean isCollated = rest.contains(" collate 'en-ci'");
    types.put(column, type + (isCollated ? " COLLATE 'en-ci'" : ""));
    if (rest.contains(" primary key")) {
      primaryKey.add(column);
    }
    rest = rest.replaceAll("(?i) collate '.*?'| unique", "").replace("primary key", "not null");
    return "%s %s%s %s"
        .formatted(
            nameInDuckDb(column),
            SnowflakeSql.typeInDuckDb(type),
            isCollated ? " COLLATE NOCASE" : "",
            SnowflakeSql.translate(SnowflakeSql.parse(rest)));
  }

  /** Notes what follows the name in ALTER TABLE, and returns DuckDB's, which may be empty. */
  String alter(List<Node> change) throws SQLException {
    if (change.get(1).is("primary")) {
      require(primaryKey.isEmpty() == change.get(0).is("add"), "a second key, or none to drop");
      primaryKey.clear();
      if (change.get(0).is("add")) {
        define(change.subList(1, change.size()));
      }
      return "";
    }
    String column = name(change.get(2).text());
    if (change.get(0).is("drop")) {
      require(!primaryKey.contains(column), "DROP COLUMN for a part of the key");
      comments.remove(column);
    } else if (change.get(3).is("comment")) {
      comments.put(column, SnowflakeSql.unescaped(change.get(4).text()));
      return "";
    } else if (change.get(0).is("add")) {
      return "ADD COLUMN " + defineColumn(change.subList(2, change.size()));
    } else if (change.get(0).is("rename")) {
      String to = name(change.get(4).text());
      types.put(to, types.remove(column));
      primaryKey.replaceAll(key -> key.equals(column) ? to : key);
    } else if (change.get(4).is("data")) {
      List<List<Node>> parts = SnowflakeSql.split(change.subList(6, change.size()), "collate");
      String plain = SnowflakeSql.type(parts.get(0));
      boolean isCollated = parts.size() > 1;
      String type = plain + (isCollated ? " COLLATE " + source(parts.get(1)) : "");
      String sizes = "(?<=NUMBER|VARCHAR)\\(\\d+";
      require(
          type.replaceFirst(sizes, "").equals(types.get(column).replaceFirst(sizes, "")),
          "a change from " + types.get(column) + " to " + type);
      types.put(column, type);
      return "ALTER COLUMN %s TYPE %s%s"
          .formatted(
              nameInDuckDb(column),
              SnowflakeSql.typeInDuckDb(plain),
              isCollated ? " COLLATE NOCASE" : "");
    }
    return SnowflakeSql.translate(change);
  }
}
