package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.connector.FailurePoints;
import dev.lockstep.lake.files.inbox.UnfinishedFiles;
import dev.lockstep.lake.storage.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A file that is still being written is neither loaded nor archived. */
final class UnfinishedFileTest extends ChangingInbox {
  @Test
  @EnabledOnOs(OS.LINUX)
  void fileThatIsOpenForWritingWaitsForTheNextRun() throws IOException, SQLException {
    Pipeline table = archiving(keyed());
    Path slow = save("b.csv", "9,z").resolveSibling("a.csv");
    try (OutputStream out = Files.newOutputStream(slow)) {
      out.write("id,v\n1,100\n2,2".getBytes(UTF_8));
      sync(table).counted(inserted(1)).warned("a.csv is still being written");
      check(table).waits().warned("a.csv");
      out.write("00\n3,300\n".getBytes(UTF_8));
    }
    sync(table).counted(inserted(3));

    assertRows(ROWS, "1|100", "2|200", "3|300", "9|z");
    assertThat(archived()).hasSize(2);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void wholeTableThatIsBeingRewrittenDeletesNothing() throws IOException, SQLException {
    Path file = save("a.csv", "1,a", "2,b", "3,c");
    sync(table("t")).counted(inserted(3));

    try (OutputStream out = Files.newOutputStream(file)) {
      out.write("id,v\n1,a\n".getBytes(UTF_8));
      duringPauses(() -> {}, () -> sync(table("t")).failed("a.csv is still being written"));
    }

    assertRows(ROWS, "1|a", "2|b", "3|c");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void logThatIsRotatedWhileItIsOpenKeepsItsEntry() throws IOException, SQLException {
    Path log = save("app.csv", "1,a");
    sync(keyless()).counted(inserted(1));

    try (OutputStream out = Files.newOutputStream(log, APPEND)) {
      out.write("2,b\n".getBytes(UTF_8));
      Files.move(log, log.resolveSibling("app.1.csv"));
      save("app.csv", "3,c");
      sync(keyless()).counted(inserted(1));
    }
    sync(keyless()).counted(inserted(1));

    assertRows(ROWS, "1|a", "2|b", "3|c");
  }

  @Test
  void fileThatChangesWhileNoOneHasItOpenWaitsToo() throws IOException, SQLException {
    save("a.csv", "9,z");
    sync(keyed()).counted(inserted(1));
    Path file = write("t/b.csv", "id,v\n1,");

    String usual = System.setProperty(UnfinishedFiles.QUIET_PROPERTY, "600000");
    try {
      duringPauses(
          () -> Storage.run(file, () -> Files.writeString(file, "a\n", APPEND)),
          () -> sync(keyed()).counted().warned("b.csv is still being written"));
    } finally {
      System.setProperty(UnfinishedFiles.QUIET_PROPERTY, usual);
    }
    sync(keyed()).counted(inserted(1));

    assertRows(ROWS, "1|a", "9|z");
  }

  /** Does work whose every pause is replaced by an event. */
  private static void duringPauses(Runnable event, Runnable work) {
    FailurePoints.install(
        new FailurePoints.Interference() {
          @Override
          public <T> T watched(T real, Object place) {
            return real;
          }

          @Override
          public void pause(Duration duration) {
            event.run();
          }

          @Override
          public long nanoTime() {
            return System.nanoTime();
          }
        });
    try {
      work.run();
    } finally {
      FailurePoints.install(null);
    }
  }
}
