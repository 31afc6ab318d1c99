package dev.lockstep.testing;

import java.nio.file.Path;

/** Prometheus's own checker of metrics and alert rules. */
public final class Promtool {
  private Promtool() {}

  /** Returns the program, which is installed first if it is missing. */
  public static Path program() {
    return Installer.binaries("LOCKSTEP_TEST_PROMTOOL_BIN", "promtool", "promtool")
        .resolve("promtool");
  }
}
