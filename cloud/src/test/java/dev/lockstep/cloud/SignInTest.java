package dev.lockstep.cloud;

import static dev.lockstep.testing.contract.Outcome.assertWrongUsage;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.Lockstep;
import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import dev.lockstep.testing.ObjectServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every run here has static credentials, so that no SDK looks for others. */
final class SignInTest {
  private static final String WRONG = "d3Jvbmctc2VjcmV0LTEyMzQ1Njc4OTA=";

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"s3, s3.secret_access_key", "azure, azure.account_key"})
  void wrongSecretIsRefusedAtOnceAndNotShown(String store, String setting) {
    try (Remote remote = new Remote(store, "delta", folder)) {
      SyncResult result =
          sync(remote.pipeline().storage(setting, WRONG)).failed("403", "credentials").result();

      assertThat(result.error() + result.warnings()).doesNotContain(WRONG);
      assertThat(remote.proxy.requests()).hasSize(1);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3", "azure"})
  void missingBucketIsNotAnEmptyOne(String store) {
    try (Remote remote = new Remote(store, "delta", folder)) {
      String url = remote.objects.url().replaceFirst("://[^/@]+", "://absent");

      sync(remote.fromFiles("", "t").from(url)).failed("absent", "bucket or container");
    }
  }

  @Test
  void sharedAccessSignatureSignsInWithItsOwnRights() {
    try (Remote remote = new Remote("azure", "parquet", folder)) {
      remote.givenChange();
      ObjectServer server = remote.objects.server();
      Pipeline keyless = remote.pipeline().storage("azure.account_key", "");

      String refusal =
          sync(keyless.storage("azure.sas_token", server.sas("rl"))).failed("403").result().error();
      sync(keyless.storage("azure.sas_token", "?" + server.sas("rwdlac")))
          .counted(inserted(1), updated(1), unchanged(2));

      assertThat(refusal).doesNotContain("sig=");
      remote.assertEqualToSource();
    }
  }

  @Test
  void endpointOfAnotherAccountIsRefused() {
    try (Remote remote = new Remote("azure", "delta", folder)) {
      String url = remote.objects.url().replaceFirst("@[^./]+", "@other");

      sync(remote.fromFiles("", "t").from(url)).failed("account", "other");
      assertThat(remote.proxy.requests()).isEmpty();
    }
  }

  @Test
  void pipelineFileHasAStorageBlock() throws IOException {
    try (Remote remote = new Remote("s3", "delta", folder)) {
      remote.source.execute("create table t as select 1 as id, 'a' as v");
      String block =
          remote.proxy.settings().entrySet().stream()
              .map(
                  setting ->
                      setting.getKey().replace("s3.", "    ") + ": " + setting.getValue() + "\n")
              .collect(joining());
      Path file =
          Files.writeString(
              folder.resolve("p.yaml"),
              "source: %s\ndestination: %s\ntables: [t]\nstorage:\n  scratch_folder: scratch\n  s3:\n%s"
                  .formatted(remote.source.url(), remote.tables.url(), block));

      sync(Pipeline.load(file)).counted(inserted(1));
      try (Lockstep lockstep = Lockstep.to(remote.tables.url(), remote.proxy.settings())) {
        assertThat(
                lockstep.table("u").key("id").upsert(List.of(Map.of("id", 1, "v", "b"))).inserted())
            .isEqualTo(1);
      }

      assertThat(remote.scratch).isEmptyDirectory();
      Files.writeString(file, Files.readString(file).replace("region:", "regoin:"));
      assertWrongUsage(() -> Pipeline.load(file), "line", "s3.regoin", "s3.region");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "delta:gs://bucket/x, s3://bucket/prefix",
    "delta:s3://bucket/a/../b, dots",
    "parquet:abfss://account/x, container@account",
    "s3://bucket/x, cannot be a destination"
  })
  void malformedUrlIsWrongUsage(String url, String words) {
    assertWrongUsage(() -> Pipeline.to(url).from("in").tables("t").sync(), words);
  }

  @Test
  void signatureInAUrlIsNotShown() {
    assertThatThrownBy(
            () ->
                Pipeline.to("duckdb:" + folder.resolve("d"))
                    .from("abfss://c@a.dfs.core.windows.net/x?sv=1&sig=hush")
                    .tables("t")
                    .sync())
        .hasMessageContaining("storage block")
        .hasMessageNotContaining("hush");
  }
}
