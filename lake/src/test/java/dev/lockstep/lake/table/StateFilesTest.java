package dev.lockstep.lake.table;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.LockstepException;
import dev.lockstep.Pipeline;
import dev.lockstep.connector.Commit;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Destination;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.lake.table.Lake.Format;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.pipeline.StorageSettings;
import dev.lockstep.state.TableState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The ledger and the deleted keys, as a command finds them that takes no lock. */
final class StateFilesTest {
  @TempDir Path folder;

  @Test
  void theyAreFoundBetweenTheRenamesOfAFolderSwap() throws IOException {
    Lake lake = new Lake(Format.PARQUET, folder);
    deliver(lake, 1);
    Files.move(lake.folder(), lake.side().resolve("next"));
    Files.createDirectory(lake.side().resolve("previous"));

    read(
        lake,
        table -> {
          assertThat(table.stateStore().files()).hasSize(1);
          assertThat(table.tombstones()).isPresent();
        });
  }

  @ParameterizedTest
  @EnumSource
  void laterCommitIsNotTakenForDamage(Format format) throws IOException {
    Lake lake = new Lake(format, folder);
    deliver(lake, 1);

    read(
        lake,
        table -> {
          assertThat(table.stateStore().state()).isPresent();
          deliver(lake, 2);
          for (Runnable use : List.<Runnable>of(table.stateStore()::files, table::tombstones)) {
            assertThatThrownBy(use::run)
                .hasMessageContaining("Another run committed")
                .isInstanceOfSatisfying(
                    LockstepException.class,
                    e -> assertThat(e.kind()).isEqualTo(LockstepException.Kind.TRANSIENT));
          }
        });
  }

  @ParameterizedTest
  @EnumSource
  void secondTransactionDoesNotFollowAnotherWritersCommit(Format format) throws IOException {
    Lake lake = new Lake(format, folder);
    deliver(lake, 1);

    read(
        lake,
        table -> {
          TableState state = table.stateStore().state().orElseThrow();
          for (String note : List.of("1", "2")) {
            try (TableTransaction transaction = table.begin()) {
              transaction.commit(Commit.of(state.withInferred(Map.of("note", List.of(note)))));
            }
          }
          deliver(lake, 2);
          assertThatThrownBy(table::begin).hasMessageContaining("Another writer changed");
        });
  }

  private void deliver(Lake lake, int number) throws IOException {
    Path inbox = folder.resolve("inbox");
    Files.writeString(
        Files.createDirectories(inbox.resolve("t")).resolve(number + ".csv"),
        "id,v,op\n%s,1,U\n-%s,1,D\n".formatted(number, number));
    sync(Pipeline.to(lake.url())
            .from(inbox.toString())
            .tables("t")
            .option("key", "id")
            .option("version", "v")
            .option("delete_when", "op = 'D'"))
        .counted(inserted(1), skipped(1));
  }

  private void read(Lake lake, ThrowingConsumer<DestinationTable> reader) {
    try (Connectors run = new Connectors(256 << 20, StorageSettings.NONE);
        Destination destination = run.destination(Endpoint.parse(lake.url(), folder))) {
      reader.accept(destination.table("t"));
    }
  }
}
