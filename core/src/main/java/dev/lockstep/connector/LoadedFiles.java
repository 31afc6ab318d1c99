package dev.lockstep.connector;

import static java.util.stream.Collectors.toSet;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A ledger of loaded files, as a source consults it. Immutable. */
public final class LoadedFiles {
  /** What a source does with new files that do not all have the same columns. */
  public enum Unlike {
    REFUSE,
    /** Reads those that are like the first, and leaves the others for the next batch. */
    POSTPONE
  }

  private final Map<String, SourceFile> byName;
  private final Set<List<String>> contents;
  private final Unlike unlike;

  public LoadedFiles(Map<String, SourceFile> byName, Unlike unlike) {
    this.byName = byName;
    this.contents =
        byName.values().stream().map(file -> List.of(file.stamp(), file.digest())).collect(toSet());
    this.unlike = unlike;
  }

  public Unlike unlike() {
    return unlike;
  }

  public boolean isEmpty() {
    return byName.isEmpty();
  }

  /** Whether it lists a file below a folder, which is named as the files are. */
  public boolean hasFilesIn(String folder) {
    return byName.keySet().stream().anyMatch(name -> name.startsWith(folder + "/"));
  }

  public Optional<SourceFile> named(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  /** Whether it has this content under this name, or this very file under another. */
  public boolean has(SourceFile file) {
    return named(file.name())
        .map(namesake -> namesake.digest().equals(file.digest()))
        .orElseGet(() -> contents.contains(List.of(file.stamp(), file.digest())));
  }
}
