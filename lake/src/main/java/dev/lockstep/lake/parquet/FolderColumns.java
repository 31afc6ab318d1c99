package dev.lockstep.lake.parquet;

import static java.util.Objects.requireNonNull;

import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.Footer;
import dev.lockstep.lake.format.ParquetTypes;
import dev.lockstep.lake.format.Shape;
import dev.lockstep.text.Errors;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Sql;
import dev.lockstep.types.ColumnType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/** Works out a folder's columns from its files, which may not all have the same. */
final class FolderColumns {
  /** Each holds every value of those before it. */
  private static final List<List<String>> WIDENINGS =
      List.of(
          List.of("TINYINT", "SMALLINT", "INTEGER", "BIGINT"),
          List.of("FLOAT", "DOUBLE"),
          List.of("TIMESTAMP", "TIMESTAMP_NS"));

  /** Arrow's type for a column of nothing but NULL. */
  private static final String NULL_TYPE = "\"NULL\"";

  private FolderColumns() {}

  static Shape shape(List<FolderFile> files, Map<Path, Footer> footers, Definition definition) {
    List<Field> fields = new ArrayList<>();
    Set<Footer> seen = new HashSet<>();
    for (FolderFile file : files) {
      Footer footer = requireNonNull(footers.get(file.path()));
      if (seen.add(footer)) {
        fields = union(fields, footer.fields(), file.path());
      }
    }
    List<String> partitionBy = new ArrayList<>();
    Set<String> omitted = new HashSet<>();
    for (String column : partitionColumns(files)) {
      Optional<Field> stored = Field.find(fields, column);
      partitionBy.add(stored.map(Field::name).orElse(column));
      if (stored.isEmpty()) {
        omitted.add(column);
        fields.add(
            Field.plain(
                column,
                definition.partitionTypes().getOrDefault(column, inferredType(files, column))));
      }
    }
    List<Field> ordered =
        fields.stream()
            .map(field -> field.retyped(type -> type.equals(NULL_TYPE) ? "VARCHAR" : type))
            .sorted(
                Comparator.comparingInt(
                    field ->
                        definition.columns().contains(field.name())
                            ? definition.columns().indexOf(field.name())
                            : Integer.MAX_VALUE))
            .toList();
    boolean hasKey = Sql.each(ordered, Field::name).containsAll(definition.key());
    return new Shape(
        ordered, hasKey ? definition.key() : List.of(), partitionBy, omitted, false, List.of());
  }

  private static List<String> partitionColumns(List<FolderFile> files) {
    FolderFile first = files.get(0);
    List<String> columns = List.copyOf(first.folders().keySet());
    for (FolderFile file : files) {
      if (!List.copyOf(file.folders().keySet()).equals(columns)) {
        throw Errors.refused(
            "%s and %s lie in different kinds of partition folders, %s and %s. Move one of them away.",
            first.path(), file.path(), columns, file.folders().keySet());
      }
    }
    return columns;
  }

  /** A type that spells every value exactly as its folder does. */
  private static String inferredType(List<FolderFile> files, String column) {
    List<String> values =
        files.stream()
            .map(file -> file.folders().get(column))
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    if (values.isEmpty()) {
      return "VARCHAR";
    } else if (values.stream().allMatch(value -> value.matches("0|-?[1-9]\\d{0,17}"))) {
      return "BIGINT";
    }
    return values.stream()
            .allMatch(
                value ->
                    IsoTime.parse(value)
                        .filter(time -> time.form() == IsoTime.Form.DATE)
                        .isPresent())
        ? "DATE"
        : "VARCHAR";
  }

  private static List<Field> union(List<Field> known, List<Field> others, Path file) {
    List<Field> all = new ArrayList<>(known);
    for (int i = 0; i < others.size(); i++) {
      Field other = others.get(i);
      if (Field.find(others.subList(0, i), other.name()).isPresent()) {
        throw Errors.refused(
            "%s has two columns named \"%s\", but for their case. Rename one.", file, other.name());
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
      return Field.nested(name, other.form(), union(known.children(), other.children(), file));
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

  private static Optional<String> wider(String a, String b) {
    if (a.equals(b)) {
      return Optional.of(a);
    } else if (a.startsWith("DECIMAL") && b.startsWith("DECIMAL")) {
      List<Integer> one = ParquetTypes.digits(a);
      List<Integer> two = ParquetTypes.digits(b);
      int scale = Math.max(one.get(1), two.get(1));
      int digits = Math.max(one.get(0) - one.get(1), two.get(0) - two.get(1)) + scale;
      return digits > ColumnType.COMMON_DIGITS
          ? Optional.empty()
          : Optional.of(ParquetTypes.decimal(digits, scale));
    }
    return WIDENINGS.stream()
        .filter(types -> types.contains(a) && types.contains(b))
        .findFirst()
        .map(types -> types.get(Math.max(types.indexOf(a), types.indexOf(b))));
  }
}
