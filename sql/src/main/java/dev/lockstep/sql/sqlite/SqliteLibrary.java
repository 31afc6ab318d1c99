package dev.lockstep.sql.sqlite;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.sqlite.util.LibraryLoaderUtil;

/**
 * Unpacks SQLite's native library once, for the launcher. The driver would unpack it in every run,
 * and a killed run would leave its copy behind.
 */
public final class SqliteLibrary {
  private SqliteLibrary() {}

  /**
   * Unpacks the library into the given folder. Does nothing on a platform that the driver lacks.
   */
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
