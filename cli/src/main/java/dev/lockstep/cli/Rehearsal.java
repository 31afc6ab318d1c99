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
  /** What no embedded run reaches: the PostgreSQL connector, its driver, and their sockets. */
  private static final List<String> PACKAGES = List.of("dev/lockstep/", "org/postgresql/");

  private Rehearsal() {}

  /** Takes a folder to work in. */
  public static void main(String[] arguments) throws IOException {
    Path folder = Path.of(arguments[0]);
    String file = folder.resolve("lockstep.yaml").toString();
    PrintWriter nowhere = new PrintWriter(Writer.nullWriter());
    new Cli(nowhere, nowhere).run("demo", folder.toString());
    new Cli(nowhere, nowhere).run("sync", file, "--json", "--table", "orders", "--key", "id");
    new Cli(nowhere, nowhere).run("sync", file);
    for (String jar : System.getProperty("java.class.path").split(java.io.File.pathSeparator)) {
      try (JarFile entries = new JarFile(jar)) {
        entries.stream().map(JarEntry::getName).forEach(Rehearsal::load);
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
