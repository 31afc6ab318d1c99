package dev.lockstep.connector;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class ScratchFolderTest {
  private static final String KILLED = "lockstep-scratch-00000000000000ff";

  @TempDir Path parent;

  @Test
  void isPrivateAndGoesWithAllInIt() throws IOException {
    try (ScratchFolder folder = ScratchFolder.in(parent)) {
      Files.createFile(Files.createDirectory(folder.path().resolve("below")).resolve("rows"));
      assertThat(Files.getPosixFilePermissions(folder.path()))
          .isEqualTo(PosixFilePermissions.fromString("rwx------"));
    }
    assertThat(parent).isEmptyDirectory();
  }

  @Test
  void deletesAKilledRunsFolderButNoLiveOneAndFollowsNoLink(@TempDir Path elsewhere)
      throws IOException {
    try (ScratchFolder live = ScratchFolder.in(parent)) {
      Path kept = Files.createFile(elsewhere.resolve("kept"));
      Path killed = Files.createDirectory(parent.resolve(KILLED));
      Files.createSymbolicLink(killed.resolve("link"), elsewhere);
      Files.createFile(parent.resolve(KILLED + ".lock"));

      try (ScratchFolder next = ScratchFolder.in(parent)) {
        assertThat(killed).doesNotExist();
        assertThat(next.wasAbandoned(KILLED)).isTrue();
        assertThat(next.wasAbandoned(live.name())).isFalse();
      }

      assertThat(live.path()).exists();
      assertThat(kept).exists();
    }
    assertThat(parent).isEmptyDirectory();
  }
}
