package dev.lockstep.sql.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.entry;

import dev.lockstep.LockstepException;
import dev.lockstep.pipeline.Endpoint;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class PostgresAddressTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "p@ss", "@@", "a:b", "a/b", "a?b", "a#b", "a+b", "100%", "a b", "a&b=c", "ñ€", "a@b/c",
        "5432/x", "a://b"
      })
  void passwordIsTakenAsWrittenOrPercentEncoded(String password) {
    for (String written :
        List.of(URLEncoder.encode(password, UTF_8).replace("+", "%20"), password)) {
      PostgresAddress address = parse("//loader:" + written + "@localhost:6543/erp?schema=raw");

      assertThat(address)
          .isEqualTo(
              new PostgresAddress(
                  "localhost:6543", "erp", "raw", Map.of("user", "loader", "password", password)));
      assertThat(address).hasToString("postgresql://localhost:6543/erp");
    }
  }

  @Test
  void passwordThatLooksLikeAPathWithParametersCanBeEncoded() {
    assertThat(parse("//loader:a%2Fb%3Fc=d@localhost/erp").properties())
        .containsEntry("password", "a/b?c=d");
  }

  @Test
  void atSignInAParameterIsNotThePasswordsEnd() {
    PostgresAddress address = parse("//loader:pw@localhost:6543/erp?application_name=etl@night");

    assertThat(address.server()).isEqualTo("localhost:6543");
    assertThat(address.properties())
        .contains(entry("password", "pw"), entry("ApplicationName", "etl@night"));
  }

  @Test
  void userMayHoldAnAtSignAndTheHostBeIpv6() {
    assertThat(parse("//loader@tenant:pw@[::1]:6543/my%20erp"))
        .isEqualTo(
            new PostgresAddress(
                "[::1]:6543", "my erp", "", Map.of("user", "loader@tenant", "password", "pw")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "loader:hush@localhost/erp",
        "//loader:hush@localhost:port/erp",
        "//loader:hush/erp",
        "//loader:hush/b?c=d@localhost/erp"
      })
  void malformedUrlIsRefusedWithoutItsPassword(String location) {
    assertThatExceptionOfType(LockstepException.class)
        .isThrownBy(() -> parse(location))
        .withMessageContaining("Write it as")
        .withMessageNotContaining("hush");
  }

  private static PostgresAddress parse(String location) {
    return PostgresAddress.parse(new Endpoint("postgresql", location, Path.of("")));
  }
}
