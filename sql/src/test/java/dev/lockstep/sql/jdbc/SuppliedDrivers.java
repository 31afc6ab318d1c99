package dev.lockstep.sql.jdbc;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;

/** Names the jars that the build puts aside, off the class path, as a user's drivers. */
final class SuppliedDrivers {
  static final Path FOLDER =
      Path.of(System.getProperty("lockstep.root"), "sql", "target", "drivers");

  private SuppliedDrivers() {}

  static void supply() {
    System.setProperty(Drivers.PROPERTY, FOLDER.toString());
    System.setProperty("derby.stream.error.method", "java.io.OutputStream.nullOutputStream");
  }

  static Connection connect(String url) throws SQLException {
    supply();
    return Drivers.connect(new JdbcUrl(url));
  }
}
