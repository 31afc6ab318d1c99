package dev.lockstep.pipeline;

import dev.lockstep.pipeline.yaml.PipelineFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Pipelines read from a file with the given text. */
public final class PipelineText {
  private PipelineText() {}

  public static PipelineSpec read(Path folder, String yaml) {
    return read(folder, yaml, Map.of());
  }

  public static PipelineSpec read(Path folder, String yaml, Map<String, String> environment) {
    try {
      return PipelineFile.read(
          Files.writeString(folder.resolve("lockstep.yaml"), yaml), environment);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static List<String> names(List<TableSpec> tables) {
    return tables.stream().map(TableSpec::name).toList();
  }
}
