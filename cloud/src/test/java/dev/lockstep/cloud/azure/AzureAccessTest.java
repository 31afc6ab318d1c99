package dev.lockstep.cloud.azure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lockstep.cloud.azure.AzureAccess.Method;
import dev.lockstep.lake.stores.BucketUrl;
import dev.lockstep.pipeline.StorageSettings;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Only chooses among the ways to sign in, and sends nothing. */
final class AzureAccessTest {
  private static final BucketUrl CONTAINER =
      new BucketUrl("abfss", "lake", "acme.dfs.core.windows.net");

  private static AzureAccess access(String setting, String value, Map<String, String> variables) {
    return new AzureAccess(
        CONTAINER, StorageSettings.NONE.with("azure." + setting, value), variables);
  }

  @ParameterizedTest
  @CsvSource({
    "connection_string, CONNECTION_STRING",
    "sas_token, SAS",
    "client_secret, SERVICE_PRINCIPAL",
    "client_id, MANAGED_IDENTITY",
    "tenant_id, KEY"
  })
  void blockComesBeforeTheVariables(String setting, Method expected) {
    assertThat(access(setting, "x", Map.of("AZURE_STORAGE_KEY", "aw==")).method())
        .contains(expected);
  }

  @Test
  void clientIdVariableAloneIsLeftToTheSdk() {
    assertThat(access("tenant_id", "", Map.of("AZURE_CLIENT_ID", "c")).method()).isEmpty();
  }

  @Test
  void servicePrincipalNeedsItsTenantAndGoesToTheBlobHost() {
    assertThatThrownBy(access("client_secret", "hush", Map.of("AZURE_CLIENT_ID", "c"))::client)
        .hasMessageContaining("azure.tenant_id")
        .hasMessageNotContaining("hush");
    assertThat(
            access("client_secret", "hush", Map.of("AZURE_CLIENT_ID", "c", "AZURE_TENANT_ID", "t"))
                .client()
                .getBlobContainerUrl())
        .isEqualTo("https://acme.blob.core.windows.net/lake");
  }

  @ParameterizedTest
  @ValueSource(strings = {"account_key", "connection_string"})
  void malformedSecretIsNotShown(String setting) {
    assertThatThrownBy(access(setting, "hush!", Map.of())::client)
        .hasMessageContaining("azure." + setting)
        .hasMessageNotContaining("hush")
        .hasNoCause();
  }

  @Test
  void hostThatIsNotAzuresGetsNoCredentials() {
    BucketUrl other = new BucketUrl("abfss", "lake", "acme.dfs.example.invalid");

    assertThatThrownBy(
            new AzureAccess(other, StorageSettings.NONE.with("azure.sas_token", "sig=x"), Map.of())
                ::client)
        .hasMessageContaining("azure.endpoint");
  }
}
