package dev.lockstep.lake.parquet;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.lake.table.Lake;
import dev.lockstep.lake.table.Lake.Format;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each test leaves the folders as a run would that was killed at one step of its swap. */
class FolderSwapTest {
  private Lake lake;
  private Pipeline merge;

  /** The table holds its first commit, and {@code next} its complete second. */
  @BeforeEach
  void prepareASwap(@TempDir Path dir) {
    lake = new Lake(Format.PARQUET, dir);
    merge = lake.givenItems("(1, 'a'), (2, 'b')").option("cursor", "id");
    sync(merge).counted(inserted(2));
    step("shutil.copytree(folder, f'{root}/first')");
    lake.source().execute("update t set name = 'B' where id = 2", "insert into t values (3, 'c')");
    sync(merge).counted(inserted(1), updated(1));
    step("os.rename(folder, f'{side}/next'); os.rename(f'{root}/first', folder)");
  }

  private void step(String script) {
    lake.python("import shutil\nside = f'{root}/_lockstep/t'\n" + script);
  }

  private void announce() {
    step(
        "with open(f'{side}/swap.json', 'w') as file: json.dump([os.path.basename(name) for name in files()], file)");
  }

  private void moveAway() {
    announce();
    step("os.rename(folder, f'{side}/previous')");
  }

  private void assertSettled(String... others) {
    lake.assertRows(
        Stream.concat(Stream.of("1|a", "2|B", "3|c"), Stream.of(others)).toArray(String[]::new));
    assertThat(lake.side().toFile().list())
        .containsExactlyInAnyOrder("lock", "runs.jsonl", "state.json");
  }

  @Test
  void beforeTheFirstRenameThePreparationIsDiscarded() {
    announce();
    lake.assertReadAs("1|a", "2|b");

    sync(merge).counted(inserted(1), updated(1)).didNotWarn();

    assertSettled();
  }

  @Test
  void betweenTheRenamesTheCommitIsReadAndThenCompleted() {
    moveAway();
    lake.assertReadAs("1|a", "2|B", "3|c");
    assertThat(merge.status().get(0).cursor()).isEqualTo("3");

    sync(merge).counted(unchanged(1)).didNotWarn();

    assertSettled();
  }

  @Test
  void maintenanceCompletesItToo() {
    moveAway();

    lake.maintain();

    assertSettled();
  }

  @Test
  void aFileWrittenWhileTheFolderWasAwayIsKept() {
    moveAway();
    step("write('late.parquet', items((0, 'late')))");

    sync(merge).counted(unchanged(1));

    assertSettled("0|late");
  }

  @Test
  void afterTheSecondRenameTheOldRowsGoAndLateFilesStay() {
    moveAway();
    step(
        """
        pq.write_table(items((0, "late")), f"{side}/previous/late.parquet")
        os.rename(f"{side}/next", folder)
        """);

    sync(merge).counted(unchanged(1));

    assertSettled("0|late");
  }

  @Test
  void aHalfDeletedOldFolderBringsNoRowBack() {
    moveAway();
    step(
        "os.rename(f'{side}/next', folder); os.remove(f'{side}/swap.json'); shutil.rmtree(f'{side}/previous/_lockstep')");

    sync(merge).counted(unchanged(1)).didNotWarn();

    assertSettled();
  }

  @Test
  void aFirstLoadThatWasNotRenamedIsDoneAgain() {
    step("shutil.rmtree(folder); os.remove(f'{side}/state.json')");

    sync(merge).counted(inserted(3));

    assertSettled();
  }
}
