package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class HiddenArgumentsTest {
  @TempDir Path folder;

  /** The script stands where the launcher does, and prints what ps would show and the variable. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgresql://u:se cr$t@db/erp",
        "--from=mysql://db/erp?password=secret",
        "jdbc:sqlserver://db;password=secret",
        "jdbc:oracle:thin:u/secret@db",
        "iceberg:lake?catalog=http://host:8181&token=secret"
      })
  void urlWithASecretLeavesTheProcessListAndComesBack(String url) throws Exception {
    Path script =
        Files.writeString(
            folder.resolve("launcher"),
            """
            set -eu
            . '%s/cli/src/main/sh/runtime.sh'
            hide_secrets "$0" "$@"
            printf '%%s\\n' "$@" "$LOCKSTEP_ARGUMENT_1"
            """
                .formatted(Shell.CHECKOUT));

    Ended ended =
        new Shell(folder).run("bash", script.toString(), "sync", url, "duckdb:w").exited(0);

    String[] shown = {"sync", "***", "duckdb:w"};
    assertThat(ended.out().lines()).containsExactly("sync", "***", "duckdb:w", url);
    assertThat(HiddenArguments.restore(shown, Map.of("LOCKSTEP_ARGUMENT_1", url)))
        .containsExactly("sync", url, "duckdb:w");
    assertThat(HiddenArguments.exposesSecret(shown)).isFalse();
    assertThat(HiddenArguments.exposesSecret(new String[] {"sync", url})).isTrue();
  }

  @Test
  void urlWithoutASecretDrawsNoWarning() {
    assertThat(
            HiddenArguments.exposesSecret(new String[] {"postgresql://u@db:5432/erp?schema=raw"}))
        .isFalse();
  }
}
