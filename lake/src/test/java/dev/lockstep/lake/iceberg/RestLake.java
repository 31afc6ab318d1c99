package dev.lockstep.lake.iceberg;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.table.Lake;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/**
 * Gives each test the table {@code t} in a REST catalog, which chooses a location for it that no
 * client could guess, and outside the endpoint's folder.
 */
abstract class RestLake {
  @TempDir Path dir;
  Lake lake;
  ReferenceCatalog server;
  CatalogFront front;

  @BeforeEach
  final void startCatalog() {
    lake = new Lake(Lake.Format.ICEBERG, dir);
    server = new ReferenceCatalog(lake.root(), Map.of("unique-table-location", "true"));
    front = server.front();
  }

  @AfterEach
  final void stopCatalog() {
    server.close();
    front.mend();
  }

  /** The endpoint, with more parameters. */
  final String url(String parameters) {
    return "iceberg:" + dir.resolve("own") + "?catalog=prod&uri=" + server.uri() + parameters;
  }

  final String url() {
    return url("&token=" + CatalogFront.TOKEN);
  }

  /** Makes these rows the source, and returns their merge by {@code id}. */
  final Pipeline givenItems(String values) {
    return lake.givenItems(values).option("destination", url());
  }

  /** Writes a file of changes, and returns the merge of all such files. */
  final Pipeline givenFile(String name, String rows) {
    Storage.replace(dir.resolve("inbox/t/" + name), "id,name\n" + rows);
    return Pipeline.to(url()).from(dir.resolve("inbox").toString()).tables("t").option("key", "id");
  }

  /** Runs a script with PyIceberg's REST client as {@code catalog}. */
  final List<String> python(String script) {
    return lake.python(
        """
        from pyiceberg.catalog.rest import RestCatalog
        catalog = RestCatalog("prod", uri="%s", token="%s")
        """
                .formatted(server.uri(), CatalogFront.TOKEN)
            + script);
  }

  final void assertRows(String... expected) {
    assertThat(python("show(read())")).containsExactlyInAnyOrder(expected);
  }

  /** Every file that the test or Lockstep has made. */
  final List<Path> files() {
    try (Stream<Path> files = Files.walk(dir)) {
      return files.filter(Files::isRegularFile).toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Asserts that the data files on disk are those that some snapshot names, and no journal is open.
   */
  final void assertNoFileIsLostOrLeft() {
    List<String> named =
        python(
            """
        for path in set(table().inspect.all_files()["file_path"].to_pylist()):
            print(path.removeprefix("file://"))
        """);
    assertThat(files().stream().map(Path::toString))
        .noneMatch(file -> file.contains("journal-"))
        .filteredOn(file -> file.startsWith(lake.root().toString()) && file.endsWith(".parquet"))
        .containsExactlyInAnyOrderElementsOf(named);
  }
}
