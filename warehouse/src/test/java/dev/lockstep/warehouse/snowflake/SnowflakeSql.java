package dev.lockstep.warehouse.snowflake;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Translates Snowflake's SQL to DuckDB's, and rejects what Snowflake's manual does not list.
 *
 * <p>DuckDB ignores the case of names. So a name that is not plain upper case gets a suffix, which
 * keeps {@code "id"} and {@code id} apart as Snowflake does.
 */
final class SnowflakeSql {
  /** A token, or the tokens between a pair of parentheses. */
  record Node(String text, List<Node> inner) {
    boolean is(String word) {
      return text.equalsIgnoreCase(word);
    }

    boolean isGroup() {
      return text.equals("(");
    }

    @Override
    public String toString() {
      return isGroup() ? "(" + source(inner) + ")" : text;
    }
  }

  private static final Pattern TOKEN =
      Pattern.compile(
          "--[^\\n]*|'(?:[^'\\\\]++|\\\\.|'')*+'|\"(?:[^\"]++|\"\")*+\"|\\d+(?:\\.\\d+)?(?:[eE]-?\\d+)?"
              + "|[\\w$]+|\\|\\||::|<=|>=|<>|=>|//|\\S",
          Pattern.DOTALL);

  /** What may come before a parenthesis: keywords, and the functions that both engines have. */
  private static final Set<String> SAME =
      words(
          """
          select from where and or not in as on join when then else case over by all union values
          exists distinct between having set key default limit is
          count sum min max coalesce nullif lower upper length trim rtrim lpad substring split_part
          md5 mod least greatest abs floor power chr row_number rank dense_rank first_value""");

  private static final Set<String> RESERVED =
      words(
          "check column connect current increment issue minus row rows sample start table values view");

  private static final Map<String, String> REWRITTEN =
      Map.of(
          "collate",
          "decode(encode(%s))",
          "date_part",
          "epoch_us(%2$s)",
          "dateadd",
          "(%3$s + to_%1$ss(CAST(%2$s AS INTEGER)))",
          "hex_encode",
          "lower(hex(%s))",
          "md5_number_lower64",
          "md5_number_lower(%s)",
          "regexp_like",
          "regexp_full_match(%s, %s, %s)",
          "regexp_replace",
          "regexp_replace(%s, %s, %s, 'g')",
          "to_json",
          "CAST(%s AS VARCHAR)",
          "try_hex_decode_binary",
          "try(unhex(%s))",
          "try_parse_json",
          "try(json(%s))");

  private static final Map<String, String> FORMATS =
      Map.of(
          "'TME'", "printf('%%.16e', %s)",
          "'HH24:MI:SS.FF9'", "strftime(DATE '2000-01-01' + %s, '%%H:%%M:%%S.%%n')",
          "'YYYY-MM-DD HH24:MI:SS.FF9'", "strftime(%s, '%%Y-%%m-%%d %%H:%%M:%%S.%%n')");

  private SnowflakeSql() {}

  private static Set<String> words(String text) {
    return Set.of(text.split("\\s+"));
  }

  static List<Node> parse(String sql) {
    return nest(
        TOKEN
            .matcher(sql)
            .results()
            .map(MatchResult::group)
            .filter(token -> !token.startsWith("--"))
            .iterator());
  }

  private static List<Node> nest(Iterator<String> tokens) {
    List<Node> nodes = new ArrayList<>();
    while (tokens.hasNext()) {
      String token = tokens.next();
      if (token.equals(")")) {
        break;
      }
      nodes.add(new Node(token, token.equals("(") ? nest(tokens) : List.of()));
    }
    return nodes;
  }

  /** Returns Snowflake's SQL again, with one space between tokens. */
  static String source(List<Node> nodes) {
    return nodes.stream().map(Node::toString).collect(Collectors.joining(" "));
  }

  static List<List<Node>> split(List<Node> nodes, String separator) {
    List<List<Node>> parts = new ArrayList<>(List.of(new ArrayList<>()));
    for (Node node : nodes) {
      if (node.is(separator)) {
        parts.add(new ArrayList<>());
      } else {
        parts.get(parts.size() - 1).add(node);
      }
    }
    return parts;
  }

  /** Returns the value of a string literal, in which a backslash starts an escape. */
  static String unescaped(String literal) {
    return literal.substring(1, literal.length() - 1).replaceAll("(?s)\\\\(.)|'(')", "$1$2");
  }

  /** Returns the name that an identifier stands for. */
  static String name(String token) {
    return token.startsWith("\"")
        ? token.substring(1, token.length() - 1).replace("\"\"", "\"")
        : token.toUpperCase(Locale.ROOT);
  }

  static String nameInDuckDb(String name) {
    String marked = name.matches("[A-Z_][A-Z\\d_$]*") ? name : name + "~" + name.hashCode();
    return '"' + marked.replace("\"", "\"\"") + '"';
  }

  static String nameFromDuckDb(String name) {
    return name.matches("(?s).*~-?\\d+")
        ? name.substring(0, name.lastIndexOf('~'))
        : name.toUpperCase(Locale.ROOT);
  }

  /** Returns a type as DESCRIBE spells it. */
  static String type(List<Node> nodes) throws SQLException {
    String type = source(nodes).toUpperCase(Locale.ROOT).replace(" ", "");
    type =
        switch (type) {
          case "INTEGER", "BIGINT" -> "NUMBER(38,0)";
          case "DOUBLE", "DOUBLEPRECISION" -> "FLOAT";
          case "VARCHAR", "TEXT" -> "VARCHAR(16777216)";
          case "BINARY" -> "BINARY(8388608)";
          case "TIMESTAMP_NTZ" -> "TIMESTAMP_NTZ(9)";
          default -> type.replaceFirst("NUMERIC|DECIMAL", "NUMBER");
        };
    require(
        type.matches(
            "BOOLEAN|DATE|FLOAT|VARIANT|(NUMBER|VARCHAR|BINARY|TIME|TIMESTAMP_(NTZ|LTZ|TZ))\\(.*"),
        "the type " + type);
    return type;
  }

  static String typeInDuckDb(String type) {
    return type.replace("NUMBER", "DECIMAL")
        .replace("FLOAT", "DOUBLE")
        .replace("VARIANT", "JSON")
        .replace("TIMESTAMP_NTZ(9)", "TIMESTAMP_NS")
        .replaceFirst("^BINARY.*", "BLOB")
        .replaceFirst("^TIMESTAMP_L?TZ.*", "TIMESTAMPTZ")
        .replaceFirst("^(VARCHAR|TIME|TIMESTAMP)(_NTZ)?\\(.*", "$1");
  }

  static void require(boolean condition, String lacking) throws SQLException {
    if (!condition) {
      throw new SQLException(
          "SQL compilation error: Snowflake does not have " + lacking, "42000", 1003);
    }
  }

  static String translate(List<Node> nodes) throws SQLException {
    return translate(nodes, false);
  }

  /** {@code isConjunct} says that the nodes are ANDed to a WHERE, where alone EXISTS may stand. */
  private static String translate(List<Node> nodes, boolean isConjunct) throws SQLException {
    StringBuilder sql = new StringBuilder();
    boolean hasOr = nodes.stream().anyMatch(node -> node.is("or") || node.is("case"));
    boolean inWhere = isConjunct;
    for (int at = 0; at < nodes.size(); at++) {
      Node node = nodes.get(at);
      String word = node.text.toLowerCase(Locale.ROOT);
      String before = at == 0 ? "" : nodes.get(at - 1).text.toLowerCase(Locale.ROOT);
      Node next = at + 1 < nodes.size() ? nodes.get(at + 1) : new Node("", List.of());
      inWhere = node.is("where") || (inWhere && !node.is("select"));
      check(before, word, next);
      if (word.matches("row_number|rank|dense_rank|first_value")) {
        require(split(nodes.get(at + 3).inner, "order").size() > 1, word + " without ORDER BY");
      }
      require(!node.is("exists") || !next.isGroup() || (inWhere && !hasOr), "EXISTS in this place");
      if (node.isGroup()) {
        sql.append('(').append(translate(node.inner, inWhere && !hasOr)).append(')');
      } else if (word.startsWith("'")) {
        sql.append('\'').append(unescaped(node.text).replace("'", "''")).append('\'');
      } else if (word.startsWith("\"")) {
        sql.append(nameInDuckDb(name(node.text)));
      } else if (next.isGroup()
          && word.matches("[a-z_]\\w*")
          && !SAME.contains(word)
          && !before.equals("into")) {
        sql.append(function(word, next.inner));
        at++;
      } else {
        sql.append(node.text);
      }
      sql.append(' ');
    }
    return sql.toString();
  }

  private static void check(String before, String word, Node next) throws SQLException {
    require(!word.matches("window|filter|//|\\[|~|\\?|for|both|trailing|zone"), word);
    require(!word.equals("is") || !next.text.matches("(?i)true|false"), "IS TRUE");
    require(
        !(before + word).equals("isnot") || !next.text.matches("(?i)true|false"), "IS NOT TRUE");
    require(!before.equals("as") || !RESERVED.contains(word), "an alias " + word);
    if (word.equals("over")) {
      require(next.isGroup(), "named windows");
    } else if (word.equals("substring")) {
      require(split(next.inner, "from").size() == 1, "SUBSTRING with FROM");
    }
  }

  private static String function(String name, List<Node> inner) throws SQLException {
    if (name.endsWith("cast")) {
      return cast(name, inner);
    } else if (name.equals("convert_timezone")) {
      return translate(split(inner, ",").get(1));
    } else if (name.equals("table")) {
      return "range(" + inner.get(1).inner.get(2) + ")";
    }
    List<String> arguments = new ArrayList<>();
    for (List<Node> argument : split(inner, ",")) {
      arguments.add(translate(argument).strip());
    }
    String form = name.equals("to_varchar") ? FORMATS.get(arguments.get(1)) : REWRITTEN.get(name);
    require(form != null, "the function " + name);
    return form.formatted(arguments.toArray());
  }

  private static String cast(String function, List<Node> inner) throws SQLException {
    List<List<Node>> parts = split(inner, "as");
    String value = translate(parts.get(0));
    String type = type(parts.get(1));
    if (function.equals("try_cast")) {
      require(
          source(parts.get(0)).matches("(?is)CAST \\(.* AS VARCHAR\\)"),
          "TRY_CAST of other types than text");
    }
    if (type.startsWith("VARCHAR")) {
      return type.equals("VARCHAR(16777216)")
          ? "as_text(" + value + ")"
          : "at_most(as_text(" + value + "), " + type.replaceAll("\\D", "") + ")";
    }
    return function + "(" + value + " AS " + typeInDuckDb(type) + ")";
  }
}
