package dev.lockstep.lake.scan;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.Footer;
import dev.lockstep.lake.format.Projection;
import dev.lockstep.lake.format.Shape;
import dev.lockstep.lake.format.TableFile;
import dev.lockstep.lake.format.ValueRead;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Data files with the same Parquet schema, which one read_parquet call can read together. */
record FileGroup(Shape shape, Footer footer, List<TableFile> files) {
  /** Aliases the files' columns by position, so that none can shadow DuckDB's row number column. */
  String query(Dialect dialect, ToIntFunction<TableFile> number) {
    List<Field> held = footer.fields();
    Projection.Matching matching = matching(held);
    StringJoiner list = new StringJoiner(", ");
    for (Field field : shape.allFields()) {
      int at = shape.omitted().contains(field.name()) ? -1 : matching.applyAsInt(field, held);
      String value;
      if (at < 0) {
        value = constant(field);
      } else {
        value =
            footer.value(
                field,
                held.get(at),
                ReadRequest.alias(at),
                matching,
                new ValueRead(dialect, "filename", field.name(), files.get(0).allowsJulianDates()));
        value =
            shape.carried().contains(field)
                ? "coalesce(" + value + ", " + constant(field) + ")"
                : value;
      }
      list.add(value + " AS " + dialect.quote(field.name()));
    }
    return "SELECT %s AS %s, %s AS %s, %s FROM %s AS file(%s)"
        .formatted(
            byFile(file -> Integer.toString(number.applyAsInt(file))),
            Scan.FILE,
            Shape.POSITION,
            Scan.POSITION,
            list,
            FileLists.parquet(files.stream().map(TableFile::path).toList(), dialect),
            footer.aliases());
  }

  private Projection.Matching matching(List<Field> held) {
    if (shape.matchesIds()
        && held.stream().anyMatch(field -> field.storage().id() != Field.Storage.NO_ID)) {
      return Projection.Matching.BY_ID;
    } else if (shape.fields().stream().allMatch(field -> field.storage().aliases().isEmpty())) {
      throw Errors.refused(
          "The data file %s has no field ids, and the table has no name mapping, so its columns cannot be told apart. Rewrite it with the tool that added it.",
          files.get(0).path());
    }
    return Projection.Matching.BY_NAME;
  }

  private String constant(Field field) {
    return byFile(
        file -> Projection.absent(field, file.constant(field).orElse(field.storage().initial())));
  }

  private String byFile(Function<TableFile, String> value) {
    List<String> values = Sql.each(files, value);
    return values.stream().distinct().count() == 1
        ? values.get(0)
        : "[" + String.join(", ", values) + "][CAST(file_index AS BIGINT) + 1]";
  }
}
