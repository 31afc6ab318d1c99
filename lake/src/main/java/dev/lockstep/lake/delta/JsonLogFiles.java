package dev.lockstep.lake.delta;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.storage.Storage;
import io.delta.kernel.data.ColumnVector;
import io.delta.kernel.data.ColumnarBatch;
import io.delta.kernel.data.Row;
import io.delta.kernel.defaults.engine.DefaultJsonHandler;
import io.delta.kernel.defaults.internal.data.DefaultRowBasedColumnarBatch;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.engine.JsonHandler;
import io.delta.kernel.expressions.Predicate;
import io.delta.kernel.types.StructType;
import io.delta.kernel.utils.CloseableIterator;
import io.delta.kernel.utils.FileStatus;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Reads the log's JSON files for Delta Kernel. Kernel's own reader fails on a blank line, which
 * Spark and delta-rs skip, and does not say which file is damaged.
 */
record JsonLogFiles(KernelFiles files) implements JsonHandler {
  @Override
  public CloseableIterator<ColumnarBatch> readJsonFiles(
      CloseableIterator<FileStatus> commits, StructType schema, Optional<Predicate> hint) {
    return commits.map(
        commit -> {
          Path file = files.local(commit.getPath());
          return new DefaultRowBasedColumnarBatch(
              schema, Storage.get(file, () -> actions(file, schema)));
        });
  }

  private static List<Row> actions(Path file, StructType schema) throws IOException {
    List<Row> actions = new ArrayList<>();
    try (BufferedReader lines = Files.newBufferedReader(file)) {
      for (String line = lines.readLine(); line != null; line = lines.readLine()) {
        if (!line.isBlank()) {
          actions.add(parse(line, schema, file, actions.size() + 1));
        }
      }
      return actions;
    } catch (NoSuchFileException e) {
      throw Storage.missing(file);
    } catch (CharacterCodingException e) {
      throw damaged(file, "it is not UTF-8", e);
    }
  }

  private static Row parse(String line, StructType schema, Path file, int number) {
    try {
      return JsonUtils.rowFromJson(line, schema);
    } catch (RuntimeException e) {
      throw damaged(file, "action " + number + " is cut short or lacks a required field", e);
    }
  }

  static LockstepException damaged(Path file, String reason, Exception cause) {
    return new LockstepException(
        LockstepException.Kind.REFUSED,
        "The Delta log file %s is damaged: %s. If it is still being written, run again later; otherwise restore it."
            .formatted(file, reason),
        cause);
  }

  @Override
  public ColumnarBatch parseJson(
      ColumnVector texts, StructType schema, Optional<ColumnVector> selected) {
    return new DefaultJsonHandler(files).parseJson(texts, schema, selected);
  }

  @Override
  public void writeJsonFileAtomically(String path, CloseableIterator<Row> rows, boolean overwrite)
      throws IOException {
    new DefaultJsonHandler(files).writeJsonFileAtomically(path, rows, overwrite);
  }
}
