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
 * A SQLite catalog that is one object in a store. Each of the library's statements runs on a copy
 * of it, and one that changes the copy counts only if the object is still the version that it saw.
 * Otherwise it runs again, where the library's own condition on the table's metadata decides.
 */
final class CatalogObject extends JdbcClientPool {
  /** Stands where the library wants an address. */
  static final String URL = "jdbc:sqlite::memory:";

  private final Path file;

  CatalogObject(Path file) {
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

  /** An action may give null. */
  @SuppressWarnings("NullAway")
  private static <R> R unchecked(AtomicReference<@Nullable R> result) {
    return result.get();
  }
}
