package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.lockstep.LockstepException;
import dev.lockstep.LockstepException.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ReportFileTest {
  @TempDir Path folder;

  private static void write(Path file) {
    report(file).write("<!DOCTYPE html><h2>заказы</h2></html>\n");
  }

  private static ReportFile report(Path file) {
    return new ReportFile(file, "--html", "status.html");
  }

  private static void assertThrown(Kind kind, Runnable action, String words) {
    assertThatExceptionOfType(LockstepException.class)
        .isThrownBy(action::run)
        .withMessageContaining(words)
        .extracting(LockstepException::kind)
        .isEqualTo(kind);
  }

  @Test
  void newPageIsAsReadableAsAnyNewFile() throws IOException {
    Path file = folder.resolve("status.html");

    report(file).requireWritable();
    assertThat(folder).isEmptyDirectory();
    write(file);

    assertThat(Files.readString(file)).contains("<h2>заказы</h2>").endsWith("</html>\n");
    assertThat(folder.toFile().list()).containsExactly("status.html");
    assertThat(Files.getPosixFilePermissions(file))
        .isEqualTo(Files.getPosixFilePermissions(Files.createFile(folder.resolve("other"))));
  }

  @Test
  void readerOfTheOldPageKeepsIt() throws IOException {
    Path file = Files.writeString(folder.resolve("status.html"), "old");

    try (InputStream reader = Files.newInputStream(file)) {
      write(file);
      assertThat(reader).hasContent("old");
    }

    assertThat(Files.readString(file)).startsWith("<!DOCTYPE html>");
  }

  @Test
  void linkAndPermissionsStay() throws IOException {
    Path file = Files.writeString(folder.resolve("status.html"), "old");
    Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
    Path link = Files.createSymbolicLink(folder.resolve("link.html"), file);

    write(link);

    assertThat(link).isSymbolicLink();
    assertThat(Files.readString(file)).startsWith("<!DOCTYPE html>");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-r-----");
  }

  @Test
  void wrongPlaceIsRefusedAndLeavesNothing() {
    Path lost = folder.resolve("missing/status.html");

    assertThrown(Kind.USAGE, () -> report(folder).requireWritable(), "is a folder");
    assertThrown(Kind.USAGE, () -> report(lost).requireWritable(), "There is no folder");
    assertThrown(Kind.FAILED, () -> write(folder), "not a regular file");
    assertThrown(Kind.FAILED, () -> write(lost), "Cannot write " + lost);
    assertThrown(Kind.FAILED, () -> write(folder.resolve("x".repeat(300))), "Cannot write");
    assertThat(folder).isEmptyDirectory();
  }
}
