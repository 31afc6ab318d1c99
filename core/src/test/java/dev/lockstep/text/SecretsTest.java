package dev.lockstep.text;

import static org.assertj.core.api.Assertions.assertThat;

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
}
