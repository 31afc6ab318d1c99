package dev.lockstep.lake.format;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.lockstep.engine.ReadRequest;
import dev.lockstep.lake.storage.FileLists;
import dev.lockstep.lake.storage.ScratchFiles;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.sql.duckdb.DuckDbEngine;
import dev.lockstep.text.Errors;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.SchemaElement;
import org.apache.parquet.format.Type;

/**
 * Detects the sub-microsecond digits that DuckDB drops when it reads an INT96 timestamp. It reads a
 * copy of the file whose footer declares those columns as 12-byte binary values.
 */
public final class Int96Digits {
  private static final int BYTES = 12;

  /** The field id that distinguishes former INT96 columns from other binary columns in the copy. */
  private static final int MARK = Integer.MAX_VALUE;

  private Int96Digits() {}

  /** Throws if rewriting the file would lose sub-microsecond digits. */
  public static void requireNone(DuckDbEngine engine, Path file) {
    try (ScratchFiles scratch = new ScratchFiles()) {
      Path copy = Storage.get(file, () -> withPlainBytes(file, scratch.create()));
      Footer footer = requireNonNull(Footers.read(engine, List.of(copy)).get(copy));
      String rows =
          "%s AS file(%s)"
              .formatted(FileLists.parquet(List.of(copy), engine.dialect()), footer.aliases());
      for (int i = 0; i < footer.fields().size(); i++) {
        Field column = footer.fields().get(i);
        Optional<String> isFine =
            NestedValues.any(
                column,
                ReadRequest.alias(i),
                (field, value) ->
                    field.physical().id() == MARK
                        ? Optional.of(nanosOfDay(value) + " % 1000 <> 0")
                        : Optional.empty());
        if (isFine.isPresent() && engine.exists(rows, isFine.get())) {
          throw Errors.refused(
              "%s: the column \"%s\" holds INT96 timestamps with digits below a"
                  + " microsecond, which rewriting the file would truncate. Convert the folder"
                  + " to nanosecond timestamps without a time zone, or load into a new one.",
              file, column.name());
        }
      }
    }
  }

  private static Path withPlainBytes(Path file, Path copy) throws IOException {
    Path local = Storage.fetched(file);
    FileMetaData metadata = ParquetMetadata.read(local, file);
    List<SchemaElement> leaves = ParquetMetadata.leaves(metadata);
    for (int i = 0; i < leaves.size(); i++) {
      if (leaves.get(i).getType() == Type.INT96) {
        leaves.get(i).setType(Type.FIXED_LEN_BYTE_ARRAY).setType_length(BYTES).setField_id(MARK);
        for (RowGroup group : metadata.getRow_groups()) {
          group
              .getColumns()
              .get(i)
              .getMeta_data()
              .setType(Type.FIXED_LEN_BYTE_ARRAY)
              .unsetStatistics();
        }
      }
    }
    try (OutputStream out = Files.newOutputStream(copy)) {
      Files.copy(local, out);
      ParquetMetadata.write(metadata, out);
    }
    return copy;
  }

  /** The nanoseconds of the day fit in the first six bytes, least significant byte first. */
  private static String nanosOfDay(String value) {
    return IntStream.of(11, 9, 7, 5, 3, 1)
        .mapToObj(digit -> "substr(hex(%s), %s, 2)".formatted(value, digit))
        .collect(joining(" || ", "CAST('0x' || ", " AS BIGINT)"));
  }
}
