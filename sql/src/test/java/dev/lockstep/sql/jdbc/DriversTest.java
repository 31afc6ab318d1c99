package dev.lockstep.sql.jdbc;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class DriversTest extends ReadSource {
  private final String url = "jdbc:hsqldb:mem:" + UUID.randomUUID() + ";user=SA;password=hush";

  @Override
  protected String url() {
    return url;
  }

  @Override
  protected Connection connect() throws SQLException {
    return SuppliedDrivers.connect(url);
  }

  @AfterEach
  void forgetDrivers() {
    System.clearProperty(Drivers.PROPERTY);
  }

  @Test
  void driverComesFromAJarThatIsNotOnTheClassPath() {
    assertThatExceptionOfType(ClassNotFoundException.class)
        .isThrownBy(() -> Class.forName("org.hsqldb.jdbc.JDBCDriver"));
    execute(
        "create schema \"Ventas\"",
        "create table \"Ventas\".\"a_b\" (\"a\"\"; --\" int primary key, stamp timestamp with time zone, born date)",
        "create table \"Ventas\".\"axb\" (other int)",
        "insert into \"Ventas\".\"a_b\" values (1, timestamp '2025-05-19 14:00:00.5+02:00', date '2025-01-01')");
    Pipeline table =
        pipeline("t")
            .option("source_table", "ventas.a_b")
            .option("cursor", "stamp")
            .option("lookback", "0");
    sync(table).counted(inserted(1)).savedCursor("2025-05-19T12:00:00.5Z");
    execute(
        "insert into \"Ventas\".\"a_b\" values (2, timestamp '2025-05-19 07:00:00.5-05:00', null)");

    sync(table).counted(inserted(1), unchanged(1));
    sync(table.option("cursor", "born")).counted(unchanged(2)).savedCursor("2025-01-01");

    assertRows(
        "select \"a\"\"; --\", stamp from t",
        "1|2025-05-19 12:00:00.5+00",
        "2|2025-05-19 12:00:00.5+00");
  }

  @Test
  void missingDriverIsExplained(@TempDir Path folder) {
    System.clearProperty(Drivers.PROPERTY);
    String error =
        sync(pipeline("t"))
            .failed("No JDBC driver", "jdbc:hsqldb", "LOCKSTEP_DRIVERS", "no jar")
            .result()
            .error();
    assertThat(error).doesNotContain("hush");

    System.setProperty(Drivers.PROPERTY, folder.resolve("absent.jar").toString());
    sync(pipeline("t")).failed("absent.jar", "not a readable jar or folder");
  }

  @Test
  void brokenDriverIsNamedAndHidesNoOther(@TempDir Path folder) throws IOException {
    Path broken = folder.resolve("broken.jar");
    try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(broken))) {
      jar.putNextEntry(new ZipEntry("META-INF/services/java.sql.Driver"));
      jar.write("example.AbsentDriver".getBytes(UTF_8));
    }

    System.setProperty(Drivers.PROPERTY, folder.toString());
    sync(pipeline("t")).failed("could not be loaded", "example.AbsentDriver", "broken.jar");
    System.setProperty(Drivers.PROPERTY, broken + File.pathSeparator + SuppliedDrivers.FOLDER);
    sync(pipeline("t")).failed("no table \"t\" in PUBLIC");
  }

  @Test
  void databaseWithAConnectorOfItsOwnIsReadByThat(@TempDir Path folder) {
    TestDatabase sqlite = TestDatabase.sqlite(folder);
    sqlite.execute(
        "create table t (id integer primary key, n integer)",
        "insert into t values (1, 1), (2, 2.5)");

    sync(pipeline("t").from("jdbc:" + sqlite.url())).counted(inserted(2));

    assertRows("select n from t", "1.0", "2.5");
  }
}
