package dev.lockstep.lake.format;

import dev.lockstep.sql.duckdb.NestedTypeName;
import dev.lockstep.text.Sql;
import java.util.List;

/** Parses and formats DuckDB type names, including nested types. */
final class TypeNames {
  private TypeNames() {}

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
    return NestedTypeName.parse(type)
        .map(
            nested ->
                Field.nested(
                    name,
                    Field.Form.valueOf(nested.form().name()),
                    nested.parts().stream()
                        .map(part -> parse(part.unquotedName(), part.type()))
                        .toList()))
        .orElseGet(() -> Field.plain(name, type));
  }
}
