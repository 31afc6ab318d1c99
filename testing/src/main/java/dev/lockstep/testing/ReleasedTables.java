package dev.lockstep.testing;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.lockstep.Pipeline;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * The tables that a release stored in one destination, with their sources, unpacked from the
 * archive that {@code testing/releases/record} made. Not thread-safe.
 *
 * <p>Stored state and Iceberg's metadata hold absolute paths, so an archive is unpacked where it
 * was made, and a lock makes other JVMs wait for that folder.
 *
 * <p>PostgreSQL and MariaDB are restored from dumps. The test is skipped where {@code /tmp} is a
 * link, as on macOS.
 */
public final class ReleasedTables implements AutoCloseable {
  private static final Path TEMPORARY = Path.of("/tmp");
  private static final Path HOME = TEMPORARY.resolve("lockstep-release");
  private static final Path RELEASES =
      Path.of(System.getProperty("lockstep.root", ""), "testing", "releases");

  private final FileChannel lock;
  private final List<TestDatabase> databases = new ArrayList<>();

  private ReleasedTables(FileChannel lock) {
    this.lock = lock;
  }

  /** The versions whose tables were recorded. */
  public static List<String> versions() {
    return Folders.subfolders(RELEASES).stream()
        .map(folder -> folder.getFileName().toString())
        .toList();
  }

  public static ReleasedTables unpack(String version, String scheme) throws IOException {
    assumeTrue(TEMPORARY.toRealPath().equals(TEMPORARY), "/tmp is a link, so stored paths differ");
    ReleasedTables tables =
        new ReleasedTables(FileChannel.open(Path.of(HOME + ".lock"), CREATE, WRITE));
    tables.lock.lock();
    try {
      Folders.delete(HOME);
      Files.createDirectory(HOME);
      Path archive = RELEASES.resolve(version).resolve(scheme + ".tar.gz").toAbsolutePath();
      Command.run(HOME, List.of("tar", "-xzf", archive.toString()));
      tables.restoreDestination(scheme);
      return tables;
    } catch (IOException | RuntimeException | AssertionError e) {
      tables.close();
      throw e;
    }
  }

  public TestDatabase destination() {
    return databases.get(0);
  }

  /** The source of the tables that are not fed by files. */
  public TestDatabase source() {
    return new SqliteFile(HOME.resolve("shop.sqlite"));
  }

  /** Adds a file to a table's inbox. */
  public void deliver(String table, String file, String text) {
    Folders.write(HOME.resolve("inbox").resolve(table).resolve(file), text);
  }

  /** The pipeline that the release ran. */
  public Pipeline pipeline() throws IOException {
    String text = read("pipeline.yaml").replace("${DESTINATION}", destination().url());
    return Pipeline.load(Files.writeString(HOME.resolve("lockstep.yaml"), text));
  }

  /**
   * Makes the PostgreSQL source of the table "invoices", which only the PostgreSQL archive has. The
   * state names the recording's cluster and database, so those names are replaced by the new ones.
   */
  public TestDatabase restorePostgresSource() throws IOException {
    TestDatabase source = opened(TestDatabase.postgres());
    source.execute(read("postgres.sql"));
    String name =
        "select current_database() || '.public in cluster ' || system_identifier from pg_control_system()";
    replaceInState(
        "invoices",
        "shop.public in cluster " + read("cluster.txt").strip(),
        source.rows(name).get(0));
    return source;
  }

  private void restoreDestination(String scheme) throws IOException {
    Path warehouse = HOME.resolve("warehouse");
    Place folder = new Place.Local(warehouse);
    switch (scheme) {
      case "duckdb" -> opened(new DuckDbFile(warehouse));
      case "sqlite" -> opened(new SqliteFile(warehouse));
      case "iceberg" -> opened(new LakeFolder(folder, new IcebergTables(folder)));
      case "delta" -> opened(new LakeFolder(folder, new DeltaTables(folder)));
      case "parquet" -> opened(new LakeFolder(folder, new ParquetTables(folder)));
      case "mariadb" ->
          opened(TestDatabase.mariadb()).executeOwn(read("warehouse.sql").split(";\n"));
      case "postgresql" -> restorePostgres();
      default -> throw new IllegalArgumentException(scheme);
    }
  }

  /** A restored table has a new OID, which would rightly pass for a recreated table. */
  private void restorePostgres() throws IOException {
    TestDatabase database = opened(TestDatabase.postgres());
    database.execute(read("warehouse.sql"));
    String mark = "\"incarnation\":\"%s\"";
    for (String line : read("oids.txt").lines().toList()) {
      String[] tableAndOid = line.split("\\|");
      String oid = database.rows("select '%s'::regclass::oid".formatted(tableAndOid[0])).get(0);
      replaceInState(tableAndOid[0], mark.formatted(tableAndOid[1]), mark.formatted(oid));
    }
  }

  private void replaceInState(String table, String recorded, String present) {
    destination()
        .execute(
            "update _lockstep_state set state = replace(state, '%s', '%s') where table_name = '%s'"
                .formatted(recorded, present, table));
  }

  private <T extends TestDatabase> T opened(T database) {
    databases.add(database);
    return database;
  }

  private static String read(String file) throws IOException {
    return Files.readString(HOME.resolve(file));
  }

  @Override
  public void close() throws IOException {
    try (lock) {
      databases.forEach(TestDatabase::close);
      Folders.delete(HOME);
    }
  }
}
