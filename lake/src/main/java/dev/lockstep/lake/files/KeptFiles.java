package dev.lockstep.lake.files;

import dev.lockstep.connector.KeptFile;
import dev.lockstep.connector.Source;
import dev.lockstep.connector.SourceFile;
import dev.lockstep.lake.storage.Storage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * Finds the files that a table was loaded from.
 *
 * @param sourceAt gives a source for the files below a folder
 */
record KeptFiles(FileTree inbox, String table, Function<Path, Source> sourceAt) {
  /** Those in an archive, in the order in which they came there. */
  List<KeptFile> archived(Path archive) {
    List<KeptFile> kept = new ArrayList<>();
    Source source = sourceAt.apply(archive);
    for (Path day : FileArchive.days(archive)) {
      Set<DataFile> files = new LinkedHashSet<>();
      for (DataFile file : new FileTree(day).files(inbox.patternOf(table)).orElse(List.of())) {
        files.add(file);
        files.addAll(FileArchive.namesakes(file));
      }
      for (DataFile file : byArrival(List.copyOf(files))) {
        kept.add(new KeptFile(source, Storage.name(day) + "/" + file.name(), file.digest()));
      }
    }
    return kept;
  }

  /** Those in the inbox whose content the ledger lists, in the order in which they came there. */
  List<KeptFile> inPlace(Map<String, SourceFile> ledger) {
    Set<String> loaded =
        ledger.values().stream().map(SourceFile::digest).collect(Collectors.toSet());
    Source source = sourceAt.apply(inbox.base());
    return byArrival(inbox.files(table).orElse(List.of())).stream()
        .map(file -> new KeptFile(source, file.name(), file.digest()))
        .filter(file -> loaded.contains(file.digest()))
        .toList();
  }

  /** A move keeps a file's modification time, but not its ctime. */
  private static List<DataFile> byArrival(List<DataFile> files) {
    Map<DataFile, FileTime> times = new HashMap<>();
    for (DataFile file : files) {
      Path path = file.path();
      boolean unix = path.getFileSystem().supportedFileAttributeViews().contains("unix");
      String attribute = unix ? "unix:ctime" : "lastModifiedTime";
      times.put(file, (FileTime) Storage.get(path, () -> Files.getAttribute(path, attribute)));
    }
    return files.stream().sorted(Comparator.comparing(times::get)).toList();
  }
}
