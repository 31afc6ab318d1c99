package dev.lockstep.testing.simulation;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.TableCheck;
import dev.lockstep.testing.contract.ReferenceModel.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** An inbox of CSV files with an archive as the source. */
final class InboxStory implements Story {
  /** What the files' rows are. */
  enum Content {
    /** Versions of keys and delete markers, which come in any order. */
    CHANGES,
    /** Rows without a key, of which every one counts, equal or not. */
    EVENTS
  }

  private record Line(Row row, boolean deletes) {
    int version() {
      return requireNonNull(row.stamp());
    }
  }

  private static final int IDS = 12;

  private final Site site;
  private final Content content;
  private final Random random;
  private final List<List<Line>> files = new ArrayList<>();
  private final Map<String, String> delivered = new TreeMap<>();
  private final Set<Integer> versions = new HashSet<>();

  /** How many of the files the table may hold. */
  private Set<Integer> possible = Set.of(0);

  private boolean synced;

  InboxStory(Site site, Content content, Random random) {
    this.site = site;
    this.content = content;
    this.random = random;
  }

  @Override
  public Pipeline configure(Pipeline to) {
    Pipeline pipeline =
        to.from(site.beside().url() + "/inbox")
            .option("archive", site.beside().url() + "/archive")
            .option("exclude_columns", "op");
    return content == Content.EVENTS
        ? pipeline.option("strategy", "append")
        : pipeline.option("key", "id").option("version", "stamp").option("delete_when", "op = 'D'");
  }

  @Override
  public String change() {
    List<String> added = new ArrayList<>();
    for (int more = random.nextInt(2); more >= 0; more--) {
      List<Line> lines = Stream.generate(this::line).limit(2 + random.nextInt(4)).toList();
      String name = "%03d.csv".formatted(files.size());
      String text =
          lines.stream()
              .map(line -> line.row.text().replace('|', ',') + (line.deletes ? ",D\n" : ",U\n"))
              .collect(joining("", "id,amount,note,stamp,op\n", ""));
      site.beside().put("inbox/" + Site.TABLE + "/" + name, text);
      files.add(lines);
      delivered.put(name, text);
      added.add(name + " " + text.lines().skip(1).toList());
    }
    return added.toString();
  }

  /** Key 0 is never deleted, so that the table is never empty. */
  private Line line() {
    int id = versions.isEmpty() ? 0 : random.nextInt(IDS);
    int version = random.nextInt(10_000);
    while (!versions.add(version)) {
      version++;
    }
    return new Line(
        new Row(
            id,
            2L + random.nextInt(2),
            random.nextBoolean() ? "a" : "b",
            content == Content.CHANGES ? version : 2,
            null),
        content == Content.CHANGES && id > 0 && random.nextInt(4) == 0);
  }

  /** The table's rows once so many files are loaded; empty before the first. */
  private Optional<List<String>> rowsAfter(int loaded) {
    Collection<Line> lines = files.stream().limit(loaded).flatMap(List::stream).toList();
    if (content == Content.CHANGES) {
      lines =
          lines.stream()
              .collect(
                  Collectors.toMap(
                      line -> line.row.id(),
                      line -> line,
                      (a, b) -> a.version() > b.version() ? a : b))
              .values();
    }
    return Optional.of(
            lines.stream()
                .filter(line -> !line.deletes)
                .map(line -> line.row.text())
                .sorted()
                .toList())
        .filter(rows -> loaded > 0);
  }

  @Override
  public boolean needsSync() {
    return !synced;
  }

  @Override
  public boolean awaitsSync() {
    return false;
  }

  @Override
  public List<Command> commands() {
    return List.of(Command.SYNC, Command.SYNC, Command.SYNC, Command.HEAL);
  }

  @Override
  public void verify(Command command, Command.Ending ending) {
    boolean allLoaded = command == Command.SYNC && ending.succeeded();
    Set<Integer> states = new TreeSet<>(allLoaded ? Set.of() : possible);
    if (command == Command.SYNC) {
      states.add(files.size());
    }
    if (ending.succeeded() || !site.isSwapping()) {
      Optional<List<String>> seen = site.read(List.of()).map(Seen::rows);
      assertThat(seen).as("a committed state").isIn(states.stream().map(this::rowsAfter).toList());
      // MariaDB renames a new table into place after its commit, so an absent one rules nothing
      // out.
      states.removeIf(loaded -> seen.isPresent() && !rowsAfter(loaded).equals(seen));
    }
    possible = states;
    synced |= allLoaded;
    verifyFiles(allLoaded);
  }

  /** Each file is in the inbox until it is loaded, and in the end once in the archive. */
  private void verifyFiles(boolean allLoaded) {
    List<String> waiting = names(site.beside().matching("inbox/.*"));
    List<String> archived = site.beside().matching("archive/.*" + (allLoaded ? "" : "\\.csv"));
    List<String> all = List.copyOf(delivered.keySet());
    assertThat(waiting)
        .as("the inbox")
        .containsAll(all.subList(Collections.max(possible), all.size()));
    assertThat(Stream.concat(waiting.stream(), names(archived).stream()))
        .as("inbox and archive")
        .containsAll(all);
    if (allLoaded) {
      assertThat(waiting).as("the inbox").isEmpty();
      assertThat(names(archived)).as("the archive").containsExactlyInAnyOrderElementsOf(all);
      assertThat(archived)
          .map(site.beside()::text)
          .containsExactlyInAnyOrderElementsOf(delivered.values());
    }
  }

  private static List<String> names(List<String> paths) {
    return paths.stream().map(path -> path.replaceFirst(".*/", "")).toList();
  }

  @Override
  public void verify(TableCheck check) {
    assertThat(files.size() - (int) check.unloadedFiles()).as("loaded files").isIn(possible);
    assertThat(check.verdict())
        .as("the verdict, with %s", check.warnings())
        .isEqualTo(check.unloadedFiles() > 0 ? TableCheck.Verdict.WARN : TableCheck.Verdict.PASS);
  }

  @Override
  public String toString() {
    return content + " from an inbox";
  }

  @Override
  public void close() {}
}
