package dev.lockstep.warehouse.bigquery;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.LockstepException;
import dev.lockstep.engine.Dialect;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.types.Kind;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The URL, the search for a key, and the dialect's limits. None of these tests connects. */
final class BigQueryAddressTest {
  private static final String SHOP = "bigquery://acme/shop?endpoint=http://127.0.0.1:1";

  @TempDir private Path folder;

  private BigQueryAddress address(String url) {
    return BigQueryAddress.of(Endpoint.parse(url, folder));
  }

  @ParameterizedTest
  @CsvSource({
    "bigquery://acme?token=hush, project/dataset",
    "bigquery://acme/shop?tokne=hush, tokne",
    "bigquery://acme/shop?token=hush&keyfile=key.json, only one",
    "bigquery://acme/shop?token=hush&endpoint=http://example.test, https",
    "bigquery://acme/shop?token=hush&maximum_bytes_billed=0, size"
  })
  void wrongUrlIsExplainedWithoutItsSecret(String url, String words) {
    assertThatThrownBy(() -> address(url))
        .hasMessageContaining(words)
        .hasMessageNotContaining("hush");
  }

  @Test
  void sessionsDifferByTheirSecretButDoNotShowIt() {
    BigQueryAddress address = address(SHOP + "&token=hush&maximum_bytes_billed=2g");

    assertThat(address.session() + address).doesNotContain("hush");
    assertThat(address.session())
        .isNotEqualTo(address(SHOP + "&token=other&maximum_bytes_billed=2g").session());
    assertThat(address.maximumBytesBilled()).contains(2L << 30);
  }

  @Test
  void keyComesFromTheUrlThenTheVariableThenGcloudAndNeverFromASearch() throws IOException {
    Map<String, String> environment = new HashMap<>(Map.of("CLOUDSDK_CONFIG", folder.toString()));
    Function<String, String> key =
        more -> new String(AccessTokens.key(address(SHOP + more), environment), UTF_8);
    assertThatThrownBy(() -> assertThat(key.apply("")).isNull())
        .hasMessageContainingAll("keyfile", "auth=metadata");

    Files.writeString(folder.resolve("application_default_credentials.json"), "gcloud");
    assertThat(key.apply("")).isEqualTo("gcloud");
    environment.put("GOOGLE_APPLICATION_CREDENTIALS", "");
    assertThat(key.apply("")).isEqualTo("gcloud");
    environment.put(
        "GOOGLE_APPLICATION_CREDENTIALS",
        Files.writeString(folder.resolve("a.json"), "variable").toString());
    assertThat(key.apply("")).isEqualTo("variable");
    Files.writeString(folder.resolve("b.json"), "named");
    assertThat(key.apply("&keyfile=b.json")).isEqualTo("named");
    assertThat(key.apply("&credentials={\"a\": 1}")).isEqualTo("{\"a\": 1}");
    assertThat(key.apply("&credentials=e30=")).isEqualTo("{}");
  }

  @Test
  void keyThatIsGivenAsAPathIsNotQuoted() {
    String key = "{\"private_key\": \"hush\"}";

    assertThatThrownBy(
            () -> AccessTokens.key(address(SHOP), Map.of("GOOGLE_APPLICATION_CREDENTIALS", key)))
        .hasMessageContainingAll("GOOGLE_APPLICATION_CREDENTIALS", "credentials=")
        .hasMessageNotContaining("hush");
    assertThatThrownBy(() -> AccessTokens.key(address(SHOP + "&keyfile=" + key), Map.of()))
        .hasMessageContaining("keyfile")
        .hasMessageNotContaining("hush");
  }

  @Test
  void missingAddOnIsNamed() {
    assertThatThrownBy(() -> AccessTokens.of(address(SHOP + "&credentials={}")))
        .hasMessageContainingAll("bigquery://acme/shop", "lockstep-bigquery");
  }

  @Test
  void decimalWithoutASizeIsRefusedWhereBignumericWouldRoundIt() {
    Dialect dialect = BigQueryDialect.INSTANCE;
    Function<String, String> violation =
        text -> dialect.mapping(dialect.type(Kind.DECIMAL)).limit().violation(text.getBytes(UTF_8));

    assertThat(violation.apply("-" + "9".repeat(38) + "." + "9".repeat(38) + "000")).isNull();
    assertThat(List.of("0." + "1".repeat(39), "1".repeat(39), "NaN"))
        .allMatch(text -> violation.apply(text) != null);
    assertThat(dialect.type(Kind.DECIMAL, 60, 10).kind()).isEqualTo(Kind.TEXT);
  }

  @Test
  void tableIsFoundInAProjectThatHasADomain() {
    assertThat(BigQueryCatalog.reference("`example.test:acme.shop.my orders`").toMap().values())
        .containsExactly("example.test:acme", "shop", "my orders");
  }

  @ParameterizedTest
  @CsvSource({
    "SELECT `id` FROM t AS source",
    "SELECT 1 FROM t AS target WHERE EXISTS (SELECT 1 FROM u AS wanted WHERE target.`id` = 1)"
  })
  void standInRejectsAnAliasThatAColumnCouldClashWith(String sql) {
    assertThatThrownBy(() -> HiddenColumns.reject(sql)).hasMessageContaining("`id`");
  }

  @Test
  void messageThatMayQuoteARowIsWithheldFromLogs() {
    LockstepException failure =
        new ServiceError("invalidQuery", "Bad int64 value: hush").failure(address(SHOP));

    assertThat(failure.getMessage()).contains("hush");
    assertThat(failure.getRedactedMessage()).doesNotContain("hush");
  }
}
