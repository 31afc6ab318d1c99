package dev.lockstep.lake.format;

import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads and writes DuckDB's spelling of nested types. */
final class TypeSpelling {
  private TypeSpelling() {}

  static String of(Field field) {
    List<Field> children = field.children();
    return switch (field.form()) {
      case PLAIN -> field.plainType();
      case LIST -> children.get(0).type() + "[]";
      case MAP -> "MAP(" + Sql.list(children, Field::type) + ")";
      case STRUCT ->
          "STRUCT("
              + Sql.list(
                  children,
                  child -> '"' + child.name().replace("\"", "\"\"") + "\" " + child.type())
              + ")";
    };
  }

  /** An array of fixed length becomes a list. */
  static Field parse(String name, String type) {
    if (type.endsWith("]")) {
      return Field.nested(
          name,
          Field.Form.LIST,
          List.of(parse("element", type.substring(0, type.lastIndexOf('[')))));
    } else if (type.startsWith("MAP(")) {
      List<String> parts = parts(type);
      return Field.nested(
          name, Field.Form.MAP, List.of(parse("key", parts.get(0)), parse("value", parts.get(1))));
    } else if (type.startsWith("STRUCT(")) {
      return Field.nested(
          name, Field.Form.STRUCT, parts(type).stream().map(TypeSpelling::member).toList());
    }
    return Field.plain(name, type);
  }

  private static Field member(String text) {
    Matcher member = Pattern.compile("(?s)(?:\"((?:[^\"]|\"\")*+)\"|(\\S+)) (.+)").matcher(text);
    if (!member.matches()) {
      throw Errors.refused(
          "A struct has a field of type %s without a name. Name it in a query.", text);
    }
    return parse(
        member.group(1) == null ? member.group(2) : member.group(1).replace("\"\"", "\""),
        member.group(3));
  }

  /** What the commas part between the outer parentheses. */
  private static List<String> parts(String type) {
    List<String> parts = new ArrayList<>();
    int start = type.indexOf('(') + 1;
    int depth = 0;
    char quote = 0;
    for (int at = start; at < type.length(); at++) {
      char sign = type.charAt(at);
      if (quote != 0) {
        quote = sign == quote ? 0 : quote;
      } else if (sign == '"' || sign == '\'') {
        quote = sign;
      } else if (depth == 0 && (sign == ',' || sign == ')')) {
        parts.add(type.substring(start, at).strip());
        start = at + 1;
      } else if (sign == '(' || sign == ')') {
        depth += sign == '(' ? 1 : -1;
      }
    }
    return parts;
  }
}
