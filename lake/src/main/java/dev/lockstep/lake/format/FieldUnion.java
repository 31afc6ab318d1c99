package dev.lockstep.lake.format;

import dev.lockstep.text.Errors;
import dev.lockstep.types.ColumnType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Combines the schemas of several files into one, matching columns by name. */
public final class FieldUnion {
  /** In each list, a type can hold every value of the types before it. */
  private static final List<List<String>> WIDENINGS =
      List.of(
          List.of("TINYINT", "SMALLINT", "INTEGER", "BIGINT"),
          List.of("FLOAT", "DOUBLE"),
          List.of("TIMESTAMP", "TIMESTAMP_NS"));

  /** The type of a column that Arrow wrote with its null type, because all its values are NULL. */
  static final String NULL_TYPE = "\"NULL\"";

  private FieldUnion() {}

  /** Replaces the null type, which remains if no file gave the field a real type, with VARCHAR. */
  public static Field nullTypeAsText(Field field) {
    return field.mapTypes(type -> type.equals(NULL_TYPE) ? "VARCHAR" : type);
  }

  /** Adds a file's columns to the known ones. Throws if no single type holds a column exactly. */
  public static List<Field> of(List<Field> known, List<Field> others, Path file) {
    List<Field> all = new ArrayList<>(known);
    for (int i = 0; i < others.size(); i++) {
      Field other = others.get(i);
      if (Field.find(others.subList(0, i), other.name()).isPresent()) {
        throw Errors.refused(
            "%s has two columns named \"%s\", ignoring case. Rename one of them.",
            file, other.name());
      }
      Optional<Field> same = Field.find(all, other.name());
      if (same.isPresent()) {
        all.set(all.indexOf(same.get()), union(same.get(), other, file));
      } else {
        all.add(union(Field.plain(other.name(), NULL_TYPE), other, file));
      }
    }
    return all;
  }

  private static Field union(Field known, Field other, Path file) {
    String name = known.name();
    if (other.plainType().equals(NULL_TYPE)) {
      return known;
    }
    boolean isNew = known.plainType().equals(NULL_TYPE);
    if (other.form() == Field.Form.PLAIN) {
      Optional<String> type =
          isNew ? Optional.of(other.plainType()) : wider(known.plainType(), other.plainType());
      if (type.isPresent()) {
        return Field.plain(name, type.get());
      }
    } else if (other.form() == Field.Form.STRUCT && (isNew || known.form() == other.form())) {
      return Field.nested(name, other.form(), of(known.children(), other.children(), file));
    } else if (isNew || known.form() == other.form()) {
      List<String> parts =
          other.form() == Field.Form.LIST ? List.of("element") : List.of("key", "value");
      return Field.nested(
          name,
          other.form(),
          IntStream.range(0, parts.size())
              .mapToObj(
                  i ->
                      union(
                          isNew ? Field.plain(parts.get(i), NULL_TYPE) : known.children().get(i),
                          other.children().get(i),
                          file))
              .toList());
    }
    throw Errors.refused(
        "%s holds \"%s\" as %s, and other files hold it as %s. Rewrite them with one type.",
        file, name, other.type(), known.type());
  }

  /** Returns a type that holds all values of both types, or empty if there is none. */
  static Optional<String> wider(String a, String b) {
    if (a.equals(b)) {
      return Optional.of(a);
    } else if (a.startsWith("DECIMAL") && b.startsWith("DECIMAL")) {
      List<Integer> one = ParquetTypes.digits(a);
      List<Integer> two = ParquetTypes.digits(b);
      int scale = Math.max(one.get(1), two.get(1));
      int digits = Math.max(one.get(0) - one.get(1), two.get(0) - two.get(1)) + scale;
      return digits > ColumnType.MAX_PORTABLE_DIGITS
          ? Optional.empty()
          : Optional.of(ParquetTypes.decimal(digits, scale));
    }
    return WIDENINGS.stream()
        .filter(types -> types.contains(a) && types.contains(b))
        .findFirst()
        .map(types -> types.get(Math.max(types.indexOf(a), types.indexOf(b))));
  }
}
