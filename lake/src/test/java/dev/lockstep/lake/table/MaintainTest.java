package dev.lockstep.lake.table;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.LockstepException;
import dev.lockstep.MaintenanceResult;
import dev.lockstep.Pipeline;
import dev.lockstep.TableSnapshot;
import dev.lockstep.lake.format.SideFolder;
import dev.lockstep.lake.table.Lake.Format;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class MaintainTest {
  @TempDir Path dir;

  @ParameterizedTest
  @EnumSource
  void compactionKeepsRowsAndCursorAndIsDoneOnce(Format format) {
    Lake lake = new Lake(format, dir);
    lake.python(
        "for i in range(3): append(items((i, 'a'), (i + 10, 'b'), (i + 10, 'b'), (None, None)))");
    Pipeline append =
        lake.givenItems("(20, 'c')")
            .option("key")
            .option("strategy", "append")
            .option("cursor", "id");
    sync(append).counted(inserted(1));
    List<String> rows = lake.python("show(read())");

    MaintenanceResult first = lake.maintain();
    List<Path> compacted = lake.onDisk();
    MaintenanceResult second = lake.maintain();

    assertThat(List.of(first.compactedFiles(), first.writtenFiles(), first.expiredSnapshots()))
        .containsExactly(4L, 1L, 0L);
    assertThat(second.compactedFiles() + second.writtenFiles() + second.deletedFiles()).isZero();
    assertThat(lake.onDisk()).isEqualTo(compacted);
    assertThat(lake.files()).hasSize(1);
    assertThat(lake.python("show(read())")).hasSize(13).isEqualTo(rows);
    sync(append).counted(unchanged(1)).didNotWarn().savedCursor("20");
  }

  @ParameterizedTest
  @EnumSource(names = {"ICEBERG", "DELTA"})
  void expiryKeepsWhatKeptSnapshotsNeedAndWhatIsNotTheTables(Format format) throws IOException {
    Lake lake = new Lake(format, dir);
    for (String name : List.of("a", "b", "c")) {
      sync(lake.givenItems("(1, '" + name + "'), (2, 'x'), (3, 'y')")).succeeded();
    }
    Path foreign =
        Files.writeString(lake.files().get(0).resolveSibling("uncommitted.parquet"), "theirs");
    List<TableSnapshot> past = lake.pipeline().snapshots(9);

    assertThat(lake.maintain(Duration.ofDays(1)).deletedFiles()).isZero();
    assertThat(lake.rowsAsOf(past.get(2).id())).containsExactly("1|a", "2|x", "3|y");

    lake.maintain();
    assertThat(lake.maintain(Duration.ZERO).deletedFiles()).isPositive();
    assertThat(lake.pipeline().snapshots(9)).hasSize(1);
    assertThatThrownBy(() -> lake.rowsAsOf(past.get(2).id()))
        .isInstanceOf(LockstepException.class)
        .hasMessageContaining(past.get(2).id());
    assertThat(lake.parquetOnDisk()).containsExactlyInAnyOrder(foreign, lake.files().get(0));
    lake.assertRows("1|c", "2|x", "3|y");
  }

  @ParameterizedTest
  @EnumSource
  void whatAKilledRunLeftIsDeleted(Format format) throws IOException {
    Lake lake = new Lake(format, dir);
    sync(lake.givenItems("(1, 'a')")).counted(inserted(1));
    List<Path> before = lake.onDisk();
    CommitJournal killed = new CommitJournal(new SideFolder(lake.side()), "");
    Path folder =
        format == Format.PARQUET ? lake.side().resolve("next") : lake.folder().resolve("name=b");
    Files.writeString(killed.register(folder.resolve(killed.newFileName())), "PAR1 and no more");
    killed.register(folder.resolve(killed.newFileName()));

    assertThat(lake.maintain().deletedFiles()).isEqualTo(1);

    assertThat(folder).doesNotExist();
    assertThat(CommitJournal.areOpen(new SideFolder(lake.side()))).isFalse();
    assertThat(lake.onDisk()).isEqualTo(before);
    lake.assertRows("1|a");
  }
}
