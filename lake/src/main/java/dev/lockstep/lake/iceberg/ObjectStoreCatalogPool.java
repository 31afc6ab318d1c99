package dev.lockstep.lake.iceberg;

import dev.lockstep.lake.storage.ScratchFiles;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.stores.VersionedObject;
import dev.lockstep.merge.Action;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.jspecify.annotations.Nullable;

/**
 * Connects to a SQLite catalog file in an object store. Each statement runs on a local copy. A
 * changed copy is uploaded only if the object has not changed in the meantime. Otherwise the
 * statement runs again on the new version, where Iceberg's own check of the metadata location
 * detects any conflict.
 */
final class ObjectStoreCatalogPool extends JdbcClientPool {
  /** A placeholder for the JDBC URL that Iceberg requires. */
  static final String URL = "jdbc:sqlite::memory:";

  private final Path file;

  ObjectStoreCatalogPool(Path file) {
    super(1, URL, Map.of());
    this.file = file;
  }

  @Override
  public <R> R run(Action<R, Connection, SQLException> action, boolean retry) throws SQLException {
    AtomicReference<@Nullable R> result = new AtomicReference<>();
    AtomicReference<@Nullable SQLException> failure = new AtomicReference<>();
    VersionedObject.read(file)
        .update(
            seen -> {
              try (ScratchFiles scratch = new ScratchFiles()) {
                Path copy = Files.write(scratch.create(), seen.bytes());
                try (Connection connection =
                    DriverManager.getConnection(
                        "jdbc:sqlite:" + copy.toUri() + "?synchronous=off&journal_mode=memory")) {
                  result.set(action.run(connection));
                }
                return Files.readAllBytes(copy);
              } catch (SQLException e) {
                failure.set(e);
                return seen.bytes();
              } catch (IOException e) {
                throw Storage.failure(file, e);
              }
            });
    SQLException failed = failure.get();
    if (failed != null) {
      throw failed;
    }
    return unchecked(result);
  }

  /** Bypasses the null check, because an action may return null. */
  @SuppressWarnings("NullAway")
  private static <R> R unchecked(AtomicReference<@Nullable R> result) {
    return result.get();
  }
}
