package dev.lockstep.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/** Extracts DuckDB's native library for this platform once, so that each run need not do it. */
public final class NativeLibrary {
  private NativeLibrary() {}

  /**
   * The arguments are DuckDB's jar and the target folder. Does nothing if the jar has no library
   * for this platform.
   */
  public static void main(String[] arguments) throws IOException {
    String name = fileName(System.getProperty("os.name"), System.getProperty("os.arch"));
    try (ZipFile jar = new ZipFile(arguments[0])) {
      ZipEntry library = jar.getEntry(name);
      if (library != null) {
        Files.copy(jar.getInputStream(library), Path.of(arguments[1], name));
      }
    }
  }

  /** The name that DuckDB's driver looks for beside its jar. */
  static String fileName(String system, String processor) {
    String family = system.toLowerCase(Locale.ROOT).split(" ")[0];
    String kind =
        switch (processor) {
          case "x86_64" -> "amd64";
          case "aarch64" -> "arm64";
          default -> processor;
        };
    return "libduckdb_java.so_" + (family.equals("mac") ? "osx_universal" : family + "_" + kind);
  }
}
