package dev.lockstep.lake.files.inbox;

import dev.lockstep.connector.ledger.SourceFile;
import dev.lockstep.lake.files.input.DataFile;
import dev.lockstep.text.Digest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/**
 * The digests computed in one pass over a file's bytes.
 *
 * @param startsWith the loaded files whose whole content is a prefix of this file, longest first
 */
record FileDigests(String digest, List<SourceFile> startsWith) {
  /** Reads as many bytes as the stamp says. A file that has shrunk since gets an empty digest. */
  static FileDigests of(DataFile file, String stamp, List<SourceFile> candidates) {
    long size = FileStamps.size(stamp);
    List<SourceFile> shorter =
        candidates.stream()
            .filter(entry -> AppendedFile.isPossible(file) && size(entry) < size)
            .toList();
    List<Long> lengths = new ArrayList<>(List.of(size));
    shorter.forEach(entry -> lengths.add(size(entry)));
    try {
      Map<Long, String> digests = Digest.ofStarts(file.local(), lengths);
      return new FileDigests(
          digests.getOrDefault(size, ""),
          shorter.stream()
              .filter(entry -> entry.digest().equals(digests.get(size(entry))))
              .sorted(Comparator.comparingLong(FileDigests::size).reversed())
              .toList());
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  private static long size(SourceFile entry) {
    return FileStamps.size(entry.stamp());
  }
}
