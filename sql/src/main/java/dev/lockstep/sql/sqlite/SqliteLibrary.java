package dev.lockstep.sql.sqlite;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.sqlite.util.LibraryLoaderUtil;

/**
 * Unpacks SQLite's native library for the launcher. The driver would do so in every run, and a
 * killed run's copy would stay for good.
 */
public final class SqliteLibrary {
  private SqliteLibrary() {}

  /** Takes a folder. Does nothing on a platform that the driver does not serve. */
  public static void main(String[] arguments) throws IOException {
    String name = LibraryLoaderUtil.getNativeLibName();
    try (InputStream library =
        LibraryLoaderUtil.class.getResourceAsStream(
            LibraryLoaderUtil.getNativeLibResourcePath() + "/" + name)) {
      if (library != null) {
        Files.copy(library, Path.of(arguments[0], name));
      }
    }
  }
}
