package dev.lockstep.sql.postgres;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.ConnectionPool;
import dev.lockstep.testing.TestDatabase;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class LibpqSettingsTest {
  @TempDir Path folder;

  private static PostgresAddress parse(String url, Map<String, String> environment) {
    return PostgresAddress.parse(Endpoint.parse(url, Path.of(".")), environment);
  }

  /** The test server is a primary without TLS, and asks for a password. */
  @ParameterizedTest
  @CsvSource({
    "PGSSLMODE, require, requires TLS",
    "PGSSLMODE, verify-full, requires TLS",
    "PGREQUIRESSL, 1, requires TLS",
    "PGSSLROOTCERT, system, requires TLS",
    "PGCHANNELBINDING, require, inding",
    "PGREQUIREAUTH, gss, uthentication",
    "PGTARGETSESSIONATTRS, standby, targetServerType",
    "PGSSLCRL, revoked.crl, cannot enforce",
    "PGSSLMINPROTOCOLVERSION, TLSv1.3, cannot enforce"
  })
  void demandThatTheConnectionCannotMeetRefusesIt(String variable, String value, String said) {
    try (TestDatabase database = TestDatabase.postgres()) {
      assertThatThrownBy(
              () ->
                  PostgresEngine.forReading(
                          parse(database.url(), Map.of(variable, value)), new ConnectionPool())
                      .close())
          .hasMessageContaining(said);
    }
  }

  @Test
  void urlWinsOverTheEnvironment() {
    Map<String, String> environment =
        Map.of(
            "PGSSLMODE",
            "prefer",
            "PGHOST",
            "other",
            "PGPORT",
            "6000",
            "PGCONNECT_TIMEOUT",
            "3",
            "PGOPTIONS",
            "-c role=r",
            "PGUSER",
            "");

    PostgresAddress address =
        parse("postgresql://db/erp?sslmode=require&connectTimeout=9", environment);

    assertThat(address.server()).isEqualTo("db:6000");
    assertThat(address.properties())
        .containsOnly(
            entry("sslmode", "require"),
            entry("connectTimeout", "9"),
            entry("options", "-c role=r"),
            entry("user", System.getProperty("user.name")));
    assertThat(parse("postgresql://db/erp?ssl=true", environment).properties())
        .containsEntry("sslmode", "verify-full");
  }

  @Test
  void hostsMayBeAListOrAnAddressButNoSocket() {
    String url = "postgresql:///erp";

    assertThat(parse(url, Map.of("PGHOST", "a,::1", "PGPORT", "1,2")).server())
        .isEqualTo("a:1,[::1]:2");
    assertThat(parse(url, Map.of("PGHOST", "a", "PGHOSTADDR", "127.0.0.2")).server())
        .isEqualTo("127.0.0.2:5432");
    assertThatThrownBy(() -> parse(url, Map.of("PGHOST", "/run/postgresql")))
        .hasMessageContaining("Unix socket");
    assertThatThrownBy(
            () ->
                parse(
                    url,
                    Map.of("PGHOST", "a", "PGHOSTADDR", "127.0.0.2", "PGSSLMODE", "verify-full")))
        .hasMessageContaining("PGHOSTADDR");
  }

  @Test
  void requireChecksTheServerAgainstARootCertificateThatIsGiven() throws IOException {
    String root = Files.createFile(folder.resolve("root.crt")).toString();

    assertThat(
            parse("postgresql://db/erp", Map.of("PGSSLMODE", "require", "PGSSLROOTCERT", root))
                .properties())
        .contains(entry("sslmode", "verify-ca"), entry("sslrootcert", root));
  }

  @Test
  void serviceComesBetweenTheUrlAndTheEnvironment() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("services"),
            "[erp]\nhost=db\nport=6000\ndbname=erp\nuser=reader\nsslmode=require\n");
    System.setProperty("org.postgresql.pgservicefile", file.toString());
    try {
      assertThat(
              parse(
                  "postgresql://loader@",
                  Map.of("PGSERVICE", "erp", "PGHOST", "other", "PGSSLMODE", "disable")))
          .isEqualTo(
              new PostgresAddress(
                  "db:6000", "erp", "", Map.of("user", "loader", "sslmode", "require")));
      assertThatThrownBy(() -> parse("postgresql://?service=crm", Map.of()))
          .hasMessageContaining("\"crm\" is not defined");
    } finally {
      System.clearProperty("org.postgresql.pgservicefile");
    }
  }
}
