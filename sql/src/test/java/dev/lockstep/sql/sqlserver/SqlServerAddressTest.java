package dev.lockstep.sql.sqlserver;

import static dev.lockstep.testing.contract.Outcome.assertWrongUsage;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.pipeline.Endpoint;
import java.nio.file.Path;
import java.security.cert.CertificateException;
import java.sql.SQLException;
import java.util.Properties;
import javax.net.ssl.SSLHandshakeException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class SqlServerAddressTest {
  private static SqlServerAddress parse(String url) {
    return SqlServerAddress.parse(Endpoint.parse(url, Path.of(".")));
  }

  private static Properties properties(String url) {
    return SqlServerConnections.properties(parse(url));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"plain", "p@ss", "a:b", "a/b", "a?b#c", "a;encrypt=false", "{a}", "100%", "a+b c"})
  void passwordMayHoldAnythingAndIsNotShown(String password) {
    String url = "sqlserver://reader:" + password + "@db.example.com:1444/erp?schema=ventas";

    assertThat(properties(url))
        .containsEntry("user", "reader")
        .containsEntry("password", password)
        .containsEntry("serverName", "db.example.com")
        .containsEntry("portNumber", "1444")
        .containsEntry("databaseName", "erp")
        .doesNotContainKeys("encrypt", "schema");
    assertThat(parse(url).schema()).isEqualTo("ventas");
    assertThat(parse(url)).hasToString("sqlserver://db.example.com:1444/erp");
    assertThat(Endpoint.parse(url, Path.of("."))).hasToString(url.replace(password, "***"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mssql://a%40b:p%3B@host\\SQLEXPRESS/Mi%20ERP?trustservercertificate=true",
        "mssql+pyodbc://a%40b:p%3B@host%5CSQLEXPRESS/Mi ERP?driver=ODBC+Driver+18+for+SQL+Server&TrustServerCertificate=yes",
        "jdbc:sqlserver://host\\SQLEXPRESS; database=Mi ERP; userName=a@b; password={p;}; trustServerCertificate=true;"
      })
  void spellingsOfOtherToolsAreUnderstood(String url) {
    assertThat(properties(url))
        .containsEntry("user", "a@b")
        .containsEntry("password", "p;")
        .containsEntry("serverName", "host")
        .containsEntry("instanceName", "SQLEXPRESS")
        .containsEntry("databaseName", "Mi ERP")
        .containsEntry("trustServerCertificate", "true")
        .doesNotContainKey("portNumber");
  }

  @Test
  void settingsThatExactReadsNeedCannotBeChanged() {
    assertThat(properties("sqlserver://[::1]/erp?responseBuffering=full&loginTimeout=3"))
        .containsEntry("serverName", "::1")
        .containsEntry("loginTimeout", "3")
        .containsEntry("responseBuffering", "adaptive")
        .containsEntry("sendTimeAsDatetime", "false");
  }

  @Test
  void socketTimeoutIsInSeconds() {
    assertThat(properties("sqlserver://host/erp?sockettimeout=60"))
        .containsEntry("socketTimeout", "60000");
    assertWrongUsage(() -> properties("sqlserver://host/erp?socketTimeout=1m"), "seconds");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sqlserver://ana:p@host/erp?authenticationScheme=NTLM&domain=CORP",
        "sqlserver://CORP\\ana:p@host/erp",
        "sqlserver://CORP%5Cana:p@host/erp?authenticationScheme=NTLM"
      })
  void domainLoginGetsAllThatTheDriverNeeds(String url) {
    assertThat(properties(url))
        .containsEntry("authenticationScheme", "NTLM")
        .containsEntry("integratedSecurity", "true")
        .containsEntry("domain", "CORP")
        .containsEntry("user", "ana");
  }

  /** The causes are nested as the driver nests them. */
  @Test
  void failedHandshakeNamesItsOwnRemedy() {
    SqlServerAddress address = parse("sqlserver://host/erp");
    Throwable untrusted =
        new SSLHandshakeException("PKIX path building failed")
            .initCause(new CertificateException());
    Throwable old =
        new SSLHandshakeException("The server selected protocol version TLS10 is not accepted");

    assertThat(SqlServerFailures.translate(address, new SQLException("No.", "08S01", untrusted)))
        .hasMessageContaining("trustServerCertificate=true")
        .hasMessageNotContaining("TLS 1.2");
    assertThat(SqlServerFailures.translate(address, new SQLException("No.", "08S01", old)))
        .hasMessageContaining("needs TLS 1.2");
  }

  @Test
  void mistakesAreNamed() {
    assertWrongUsage(
        () -> properties("sqlserver://host/erp?shema=a"), "shema", "Did you mean \"schema\"");
    assertWrongUsage(() -> properties("sqlserver://a:b@host"), "names no database");
    assertWrongUsage(() -> properties("sqlserver:erp"), "not understood");
    assertWrongUsage(() -> properties("sqlserver://host;database=erp;oops"), "not understood");
    assertWrongUsage(() -> properties("sqlserver://host:99999/erp"), "port");
    assertWrongUsage(
        () -> properties("sqlserver://host/erp?dateFormat=ymd;DROP"), "ymd or dmy or mdy");
    assertWrongUsage(
        () -> Pipeline.to("sqlserver://host/erp").from("duckdb:a").tables("t").sync(),
        "cannot be a destination");
  }
}
