package dev.lockstep.text;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class SecretsTest {
  @ParameterizedTest
  @ValueSource(
      strings = {"plain", "p@ss", "a:b", "a/b", "a?b#c", "two words", "$1\\", "ñ%40", "a://b"})
  void passwordInAUrlIsHidden(String password) {
    assertThat(Secrets.mask("Cannot open postgresql://loader:" + password + "@localhost/erp."))
        .isEqualTo("Cannot open postgresql://loader:***@localhost/erp.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"?password", "&sslpassword", ";PWD", "?client_secret", "&s3.token"})
  void secretParameterIsHidden(String name) {
    assertThat(Secrets.mask("db" + name + "=hush&schema=raw"))
        .isEqualTo("db" + name + "=***&schema=raw");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "http://host:8181",
        "http://host:8181/api",
        "https://host",
        "https://host&oauth2-server-uri=https://idp:8443/token"
      })
  void secretsOfARestCatalogAreHiddenAndItsAddressIsNot(String uri) {
    String url =
        "iceberg:s3://bucket?uri=" + uri + "&credential=%s&header.X-Key=%s&namespace=sales";
    assertThat(Secrets.mask(url.formatted("me@corp:hush", "hush")))
        .isEqualTo(url.formatted("***", "***"));
  }

  @Test
  void eachOfTwoUrlsIsMasked() {
    assertThat(Secrets.mask("postgresql://a:one@x/d to postgresql://b:two@y/d"))
        .isEqualTo("postgresql://a:***@x/d to postgresql://b:***@y/d");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "postgresql://loader@localhost:5432/erp",
        "duckdb:a@b.duckdb",
        "Check the user and the password.",
        "postgresql://localhost:5432/erp: Key (email)=(sales@example.com) already exists."
      })
  void textWithoutASecretIsKept(String text) {
    assertThat(Secrets.mask(text)).isEqualTo(text);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:h2:tcp://host:9092/erp;USER=a@b;PASSWORD=%s;MODE=x",
        "jdbc:db2://host:50000/erp:password=%s;user=a;",
        "jdbc:teradata://host/USER=a,PASSWORD=%s",
        "jdbc:teradata://host/PASSWORD=%s",
        "jdbc:oracle:thin:scott/%s@//host:1521/erp",
        "jdbc:trino://host:8080/erp?user=a@b&accessToken=%s&SSL=true",
        "jdbc:snowflake://host/?private_key_pwd=%s&db=erp",
        "jdbc:clickhouse://a:%s@host/erp",
        "jdbc:databricks://host:443;UID=token;PWD=%s",
        "sqlserver://host:1433;user=a@b;password=%s;databaseName=erp"
      })
  void passwordInAJdbcUrlIsHidden(String url) {
    for (String password : List.of("hush", "h@s:h/&$1")) {
      String text = url.formatted(password);
      assertThat(Secrets.mask(text)).isEqualTo(url.formatted("***"));
      assertThat(Secrets.mask("At " + text + " it failed"))
          .isEqualTo("At " + url.formatted("***") + " it failed");
      assertThat(Secrets.find(text)).contains(password);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"two words", "{a;b}}c}", "'a;b'", "\"a; b\"", "{a}b", "a;b"})
  void passwordWithSpacesOrQuotesIsHiddenWhole(String password) {
    assertThat(Secrets.mask("jdbc:x://host; Password = " + password + ";a=b"))
        .isEqualTo("jdbc:x://host; Password = ***;a=b");
    assertThat(Secrets.mask("jdbc:x://host;pwd=" + password)).isEqualTo("jdbc:x://host;pwd=***");
  }
}
