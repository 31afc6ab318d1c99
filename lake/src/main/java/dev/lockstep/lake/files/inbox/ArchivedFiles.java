package dev.lockstep.lake.files.inbox;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.lake.files.input.FileTree;
import dev.lockstep.lake.storage.Storage;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** One table's files in an archive folder, in the order in which they were archived. */
public record ArchivedFiles(List<DataFile> files) {
  /** Identifies a file roughly, without reading it. The name is the one it had in the inbox. */
  private record NameAndSize(String name, long size) {
    NameAndSize {
      name = FileArchive.withoutNumbers(name);
    }

    static NameAndSize of(DataFile file) {
      return new NameAndSize(file.name(), Storage.size(file.path()));
    }
  }

  public static ArchivedFiles of(Path archive, FileTree inbox, String table) {
    List<DataFile> all = new ArrayList<>();
    for (Path day : FileArchive.days(archive)) {
      Set<DataFile> files = new LinkedHashSet<>();
      for (DataFile file : new FileTree(day).files(inbox.patternOf(table)).orElse(List.of())) {
        files.add(file);
        files.addAll(FileArchive.numberedCopies(file));
      }
      all.addAll(byArrival(List.copyOf(files)));
    }
    return new ArchivedFiles(all);
  }

  /**
   * See {@link dev.lockstep.connector.ledger.Archive#unlisted}. A file is read only if the archive
   * has more files of its name and size than the ledger has.
   */
  List<Path> unlisted(List<SourceFile> ledger, Instant before) {
    Set<String> digests = ledger.stream().map(SourceFile::digest).collect(toSet());
    Map<NameAndSize, Long> listed =
        ledger.stream()
            .collect(
                groupingBy(
                    entry -> new NameAndSize(entry.name(), FileStamps.size(entry.stamp())),
                    counting()));
    Map<NameAndSize, List<DataFile>> present = files.stream().collect(groupingBy(NameAndSize::of));
    Set<DataFile> doubtful = new LinkedHashSet<>();
    present.forEach(
        (outline, alike) -> {
          if (alike.size() > listed.getOrDefault(outline, 0L)) {
            doubtful.addAll(alike);
          }
        });
    return files.stream()
        .dropWhile(
            file ->
                doubtful.contains(file)
                    && !(listed.containsKey(NameAndSize.of(file))
                        && digests.contains(file.digest())))
        .filter(doubtful::contains)
        .filter(file -> arrival(file).toInstant().isBefore(before))
        .filter(file -> !digests.contains(file.digest()))
        .map(DataFile::path)
        .toList();
  }

  public static List<DataFile> byArrival(List<DataFile> files) {
    Map<DataFile, FileTime> times = new HashMap<>();
    files.forEach(file -> times.put(file, arrival(file)));
    return files.stream().sorted(Comparator.comparing(times::get)).toList();
  }

  /** When a file was moved here. A move keeps the modification time but updates the ctime. */
  private static FileTime arrival(DataFile file) {
    Path path = file.path();
    boolean unix = path.getFileSystem().supportedFileAttributeViews().contains("unix");
    return Storage.get(
        path,
        () ->
            unix
                ? (FileTime) Files.getAttribute(path, "unix:ctime")
                : Files.getLastModifiedTime(path));
  }
}
