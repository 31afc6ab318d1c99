package dev.lockstep.cli;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;

/** Loads the classes that runs use, so that the build can archive them for a quick start. */
public final class Rehearsal {
  /**
   * What no embedded run reaches: the PostgreSQL connector, its driver and their sockets, and the
   * patching of large files.
   */
  private static final List<String> PACKAGES =
      List.of(
          "dev/lockstep/",
          "org/postgresql/",
          "org/apache/parquet/format/",
          "shaded/parquet/org/apache/thrift/");

  private Rehearsal() {}

  /** Takes a folder to work in. */
  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[0]);
    String file = folder.resolve("lockstep.yaml").toString();
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    new Cli(nowhere, nowhere).run("demo", folder.toString());
    new Cli(nowhere, nowhere).run("sync", file, "--json", "--table", "orders", "--key", "id");
    new Cli(nowhere, nowhere).run("sync", file);
    rehearseTableFormats(folder, new Cli(nowhere, nowhere));
    for (String jar : System.getProperty("java.class.path").split(java.io.File.pathSeparator)) {
      try (JarFile entries = new JarFile(jar)) {
        entries.stream().map(JarEntry::getName).forEach(Rehearsal::load);
      }
    }
  }

  /** Delta is synced until it has written a checkpoint and read it. */
  private static void rehearseTableFormats(Path folder, Cli cli) {
    String parquet = folder.resolve("parquet").toString();
    for (int day = 0; day < 12; day++) {
      String query =
          "SELECT i AS id, 'a' AS name, 1.5 AS price, now() AS zoned, localtimestamp AS changed FROM range(%s) AS ids(i)"
              .formatted(day == 0 ? 10 : 2);
      for (String format : day < 3 ? List.of("parquet", "iceberg", "delta") : List.of("delta")) {
        String to = format + ":" + folder.resolve(format);
        cli.run("sync", "--to", to, "--table", "queried", "--query", query, "--key", "id");
        if (day < 3) {
          cli.run(
              "sync",
              "--from",
              parquet,
              "--to",
              to,
              "--table",
              "queried",
              "--destination-table",
              "copied",
              "--key",
              "id",
              "--version",
              "changed");
        }
      }
    }
  }

  private static void load(String entry) {
    if (entry.endsWith(".class") && PACKAGES.stream().anyMatch(entry::startsWith)) {
      String name = entry.substring(0, entry.length() - ".class".length()).replace('/', '.');
      try {
        Class.forName(name, false, Rehearsal.class.getClassLoader());
      } catch (ClassNotFoundException | LinkageError ignored) {
        // It needs an optional library, so no run loads it either.
      }
    }
  }
}
