package dev.lockstep.lake.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.lake.storage.AppendLog;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Digest;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A log in an object store. The newest lines are in one object, which is rewritten for each new
 * line. When that object is full, its content moves to a folder beside it. Not thread-safe.
 */
final class ObjectLog implements AppendLog {
  private static final int FULL = 64 << 10;

  private final Path file;
  private final String header;
  private @Nullable VersionedObject newest;

  ObjectLog(Path file, String header) {
    this.file = file;
    this.header = header;
  }

  private Path older() {
    return file.resolveSibling("older-" + Storage.name(file));
  }

  @Override
  public void append(String line) {
    newest =
        (newest == null ? VersionedObject.read(file) : newest)
            .update(
                seen -> {
                  String text = seen.text().orElse(header);
                  if (text.length() > FULL) {
                    List<Path> parts = Storage.list(older());
                    // Two writers may both save a copy of the full object. Readers ignore the
                    // duplicate lines.
                    Storage.createIfAbsent(
                        older()
                            .resolve(
                                String.format(
                                    Locale.ROOT, "%08d-%s", parts.size(), Digest.of(text))),
                        text);
                    text = header;
                  }
                  return (text + line + "\n").getBytes(UTF_8);
                });
  }

  /** Lists the folder of older parts only if the caller reads that far. */
  @Override
  public Iterator<Path> parts() {
    Supplier<Stream<Path>> rest =
        () -> Storage.list(older()).stream().sorted(Comparator.reverseOrder());
    return Stream.<Supplier<Stream<Path>>>of(() -> Stream.of(file), rest)
        .flatMap(Supplier::get)
        .iterator();
  }

  @Override
  public void delete() {
    List<Path> parts = Storage.list(older());
    parts.forEach(Storage::delete);
    if (!parts.isEmpty()) {
      Storage.delete(older());
    }
    Storage.delete(file);
  }
}
