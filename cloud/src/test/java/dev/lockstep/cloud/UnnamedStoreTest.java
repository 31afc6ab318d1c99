package dev.lockstep.cloud;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.Python;
import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Local tables whose metadata names a store. Any request would go to the test's own proxy. */
final class UnnamedStoreTest {
  @TempDir private Path folder;
  private Remote remote;
  private String bucket;

  @BeforeEach
  void open() {
    remote = new Remote("s3", "delta", folder);
    remote.source.execute("create table t as select 1 as id");
    bucket = remote.objects.url().replaceFirst("(s3://[^/]+).*", "$1");
  }

  @AfterEach
  void close() {
    remote.close();
  }

  private Pipeline merge(String format) {
    return remote.with(
        remote.proxy.settings(),
        Pipeline.to(format + ":" + folder.resolve("lake"))
            .from(remote.source.url())
            .tables("t")
            .option("key", "id"));
  }

  private Pipeline read(String url) {
    return remote.with(
        remote.proxy.settings(),
        Pipeline.to(TestDatabase.duckdb(folder).url()).from(url).tables("t"));
  }

  private void assertRefused(Pipeline pipeline) {
    sync(pipeline).failed("allowed_stores: \"" + bucket + "\"");
    assertThat(remote.proxy.requests()).isEmpty();
  }

  @Test
  void aDeltaDataFileInAStoreIsReadOnlyIfThatIsAllowed() throws IOException {
    sync(merge("delta")).counted(inserted(1));
    Path table = folder.resolve("lake/t");
    Path file;
    try (Stream<Path> files = Files.list(table)) {
      file = files.filter(Files::isRegularFile).findFirst().orElseThrow();
    }
    remote.objects.put("a.parquet", file);
    Path commit = table.resolve("_delta_log/" + "0".repeat(20) + ".json");
    Files.writeString(
        commit,
        Files.readString(commit)
            .replace(file.getFileName().toString(), remote.objects.url() + "/a.parquet"));

    Pipeline read = read("delta:" + folder.resolve("lake"));
    assertRefused(read);
    assertRefused(merge("delta"));
    assertThat(merge("delta").maintain().get(0).error()).contains("allowed_stores");
    sync(read.storage("allowed_stores", "s3://other, " + bucket)).counted(inserted(1));
  }

  @Test
  void aTableInAStoreCannotNameALocalFile() {
    sync(remote.direct()).counted(inserted(1));
    remote.objects.put(
        "t/_delta_log/" + "0".repeat(19) + "1.json",
        """
        {"add": {"path": "file://%s/a.parquet", "partitionValues": {}, "size": 1, "modificationTime": 0, "dataChange": true}}"""
            .formatted(folder));
    sync(read(remote.tables.url())).failed("local disk", "allowed_stores: \"file:\"");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "metadata['properties']['write.data.path'] = elsewhere",
        "metadata['properties']['write.metadata.path'] = elsewhere",
        "metadata['location'] = elsewhere",
        "metadata['snapshots'][0]['manifest-list'] = elsewhere",
        "catalog.execute('update iceberg_tables set metadata_location = ?', [elsewhere + '.metadata.json'])"
      })
  void icebergMetadataCannotNameAStore(String edit) {
    sync(merge("iceberg")).counted(inserted(1));
    Python.iceberg()
        .run(
            """
            import json, sqlite3
            catalog = sqlite3.connect(lake + "/catalog.db", autocommit=True)
            [[location]] = catalog.execute("select metadata_location from iceberg_tables")
            path = location.removeprefix("file://")
            metadata = json.load(open(path))
            %s
            catalog.close()
            with open(path, "w") as file:
                json.dump(metadata, file)
            """
                .formatted(edit),
            Map.of("lake", folder.resolve("lake"), "elsewhere", remote.objects.url() + "/x"));
    remote.source.execute("insert into t values (2)");
    assertRefused(merge("iceberg"));
  }
}
