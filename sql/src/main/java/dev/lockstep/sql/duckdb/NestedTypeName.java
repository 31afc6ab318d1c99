package dev.lockstep.sql.duckdb;

import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The outermost level of a nested DuckDB type name. A fixed-size array is treated as a list. */
public record NestedTypeName(Form form, List<Part> parts) {
  /** The kinds of nested type. */
  public enum Form {
    LIST,
    MAP,
    STRUCT
  }

  /**
   * A struct's field, a list's element, or a map's key or value.
   *
   * @param name as written in SQL, including any quotes
   */
  public record Part(String name, String type) {
    public String unquotedName() {
      return name.startsWith("\"")
          ? name.substring(1, name.length() - 1).replace("\"\"", "\"")
          : name;
    }
  }

  private static final Pattern FIELD = Pattern.compile("(?s)(\"(?:[^\"]|\"\")*+\"|\\S+) (.+)");

  /** Returns empty for a type that is not nested. */
  public static Optional<NestedTypeName> parse(String type) {
    if (type.endsWith("]")) {
      Part element = new Part("element", type.substring(0, type.lastIndexOf('[')));
      return Optional.of(new NestedTypeName(Form.LIST, List.of(element)));
    } else if (type.startsWith("MAP(")) {
      List<String> types = arguments(type);
      return Optional.of(
          new NestedTypeName(
              Form.MAP, List.of(new Part("key", types.get(0)), new Part("value", types.get(1)))));
    } else if (type.startsWith("STRUCT(")) {
      return Optional.of(
          new NestedTypeName(
              Form.STRUCT, arguments(type).stream().map(NestedTypeName::field).toList()));
    }
    return Optional.empty();
  }

  /**
   * Merges two types. A struct keeps its fields, followed by those that only the other struct has.
   *
   * @param plain merges two types that are not nested
   */
  static String union(String one, String other, BinaryOperator<String> plain) {
    NestedTypeName own = parse(one).orElse(null);
    NestedTypeName others = parse(other).orElse(null);
    if (own == null && others == null) {
      return plain.apply(one, other);
    } else if (own == null || others == null || own.form != others.form || one.equals(other)) {
      return one;
    }
    Map<String, Part> parts = new LinkedHashMap<>();
    for (Part part : Stream.concat(own.parts.stream(), others.parts.stream()).toList()) {
      parts.merge(
          Words.lowerAscii(part.unquotedName()),
          part,
          (first, second) -> new Part(first.name, union(first.type, second.type, plain)));
    }
    return new NestedTypeName(own.form, List.copyOf(parts.values())).toString();
  }

  private static Part field(String text) {
    Matcher field = FIELD.matcher(text);
    if (!field.matches()) {
      throw Errors.refused(
          "A struct has a field of type %s without a name. Name it in a query.", text);
    }
    return new Part(field.group(1), field.group(2));
  }

  /** The texts between the outer parentheses, split at their commas. */
  private static List<String> arguments(String type) {
    List<String> arguments = new ArrayList<>();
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
        arguments.add(type.substring(start, at).strip());
        start = at + 1;
      } else if (sign == '(' || sign == ')') {
        depth += sign == '(' ? 1 : -1;
      }
    }
    return arguments;
  }

  @Override
  public String toString() {
    return switch (form) {
      case LIST -> parts.get(0).type + "[]";
      case MAP -> "MAP(" + Sql.list(parts, Part::type) + ")";
      case STRUCT -> "STRUCT(" + Sql.list(parts, part -> part.name + " " + part.type) + ")";
    };
  }
}
