package dev.lockstep.testing.world;

import static dev.lockstep.testing.Unchecked.unchecked;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.lockstep.testing.world.InboxSetup.Loading;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The programs and people that put files into an inbox. Neither a file's name nor its modification
 * time tells when it came. Not thread-safe.
 */
final class InboxSender {
  /** The keys that come again and again. */
  private static final int BUSY_KEYS = 5;

  private record Sent(Path path, List<InboxRow> rows) {}

  private final InboxSetup setup;
  private final InboxModel model;
  private final Path folder;
  private final Random random;
  private final Consumer<String> story;
  private final List<Sent> sent = new ArrayList<>();
  private int serial = BUSY_KEYS;
  private boolean lostAFile;

  InboxSender(
      InboxSetup setup, InboxModel model, Path folder, Random random, Consumer<String> story) {
    this.setup = setup;
    this.model = model;
    this.folder = unchecked(() -> Files.createDirectories(folder));
    this.random = random;
    this.story = story;
  }

  /** Whether some loaded content is neither in the inbox nor in the archive. */
  boolean hasLostAFile() {
    return lostAFile;
  }

  void sendNewFile() {
    send(newName(), newRows());
  }

  private void send(Path path, List<InboxRow> rows) {
    story.accept("write " + name(path) + " " + rows);
    unchecked(() -> Files.writeString(path, text(rows)));
    finish(path, rows);
  }

  private void finish(Path path, List<InboxRow> rows) {
    backdate(path);
    sent.add(new Sent(path, rows));
    model.deliver(rows);
  }

  /** As {@code today.csv} is, a name is used again for rows that are all new. */
  void reuseName() {
    Sent old = Dice.pickFrom(random, sent);
    if (!setup.archives()) {
      sent.remove(old);
      lostAFile = true;
    }
    send(old.path, newRows());
  }

  /** Sends an archived file again. With its new modification time, it is a new delivery. */
  void resend() {
    Sent old = Dice.pickFrom(random, sent);
    story.accept("send again " + name(old.path) + " " + old.rows);
    unchecked(() -> Files.writeString(old.path, text(old.rows)));
    backdate(old.path);
    model.deliverAgain(old.rows);
  }

  void rename() {
    Sent old = Dice.pickFrom(random, sent);
    relocate(old, newName(), false);
  }

  /** Moves a file to a new folder, at times by copying it, as between two disks. */
  void move() {
    Sent old = Dice.pickFrom(random, sent);
    Path target = unchecked(() -> Files.createDirectory(folder.resolve("old" + serial++)));
    relocate(old, target.resolve(old.path.getFileName()), random.nextBoolean());
  }

  private void relocate(Sent old, Path target, boolean copies) {
    story.accept((copies ? "copy and delete " : "move ") + name(old.path) + " to " + name(target));
    if (copies) {
      backdate(unchecked(() -> Files.copy(old.path, target)));
      unchecked(() -> Files.deleteIfExists(old.path));
    } else {
      unchecked(() -> Files.move(old.path, target));
    }
    sent.set(sent.indexOf(old), new Sent(target, old.rows));
  }

  void grow() {
    Sent old = Dice.pickFrom(random, sent);
    List<InboxRow> more = newRows();
    story.accept("append to " + name(old.path) + " " + more);
    backdate(unchecked(() -> Files.writeString(old.path, lines(more), StandardOpenOption.APPEND)));
    List<InboxRow> all = Stream.concat(old.rows.stream(), more.stream()).toList();
    sent.set(sent.indexOf(old), new Sent(old.path, all));
    // A group may have rows on both sides of the old end, so the file counts as a new one.
    boolean isRewritten = setup.loading() == Loading.GROUPS;
    model.deliver(isRewritten ? all : more);
    lostAFile |= isRewritten;
  }

  /** Deletes a loaded file, unless it is the last. */
  void remove() {
    if (sent.size() > 1) {
      Sent old = sent.remove(random.nextInt(sent.size()));
      story.accept("delete " + name(old.path));
      unchecked(() -> Files.deleteIfExists(old.path));
      lostAFile = true;
    }
  }

  /** Writes a file, and pauses at a random byte while other things happen. */
  void writeSlowly(Runnable meanwhile) {
    Path path = newName();
    List<InboxRow> rows = newRows();
    byte[] bytes = text(rows).getBytes(UTF_8);
    int cut = bytes.length - 1 - random.nextInt(random.nextBoolean() ? 3 : bytes.length);
    story.accept("write %s bytes of %s %s".formatted(cut, name(path), rows));
    try (OutputStream out = Files.newOutputStream(path)) {
      out.write(bytes, 0, cut);
      backdate(path);
      meanwhile.run();
      out.write(bytes, cut, bytes.length - cut);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    story.accept("finish " + name(path));
    finish(path, rows);
  }

  /** The files in the inbox now. */
  List<Path> files() {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.filter(Files::isRegularFile).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** One row with a new key, and some with busy ones. One sync has a unique key only once. */
  private List<InboxRow> newRows() {
    List<InboxRow> rows = new ArrayList<>(List.of(row(serial, false)));
    boolean mayRepeat = !setup.hasUniqueKey() || setup.loading() == Loading.VERSIONS;
    for (int more = 1 + random.nextInt(4); more > 0; more--) {
      InboxRow row = row(random.nextInt(BUSY_KEYS), setup.hasMarkers() && random.nextInt(4) == 0);
      if (mayRepeat
          || Stream.concat(rows.stream(), model.waiting().stream())
              .noneMatch(other -> other.id() == row.id())) {
        rows.add(row);
      }
    }
    if (!setup.hasUniqueKey() && random.nextBoolean()) {
      rows.add(rows.get(0));
    }
    return rows;
  }

  /** Versions are unique, and come in any order. */
  private InboxRow row(long id, boolean isMarker) {
    serial++;
    return new InboxRow(
        id,
        random.nextInt(100) * 1000L + serial,
        isMarker ? InboxRow.MARKER : "note" + serial,
        LocalDate.of(2026, 1 + random.nextInt(12), 1 + random.nextInt(12)));
  }

  private Path newName() {
    char letter = (char) ('a' + random.nextInt(26));
    return folder.resolve("%s%s.%s".formatted(letter, serial++, setup.json() ? "jsonl" : "csv"));
  }

  private String name(Path path) {
    return folder.relativize(path).toString();
  }

  private String text(List<InboxRow> rows) {
    return InboxRow.header(setup.json()) + lines(rows);
  }

  private String lines(List<InboxRow> rows) {
    return rows.stream().map(row -> row.line(setup.json())).collect(joining());
  }

  /** As {@code rsync -t} would. It also spares each sync the wait for a file that is brand new. */
  private void backdate(Path path) {
    FileTime time = FileTime.fromMillis(1_700_000_000_000L + random.nextInt(1_000_000_000));
    unchecked(() -> Files.setLastModifiedTime(path, time));
  }
}
