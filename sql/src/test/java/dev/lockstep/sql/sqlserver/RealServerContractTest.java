package dev.lockstep.sql.sqlserver;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;

/** The contract on the server that a variable names. Each test makes and drops a database there. */
@EnabledIfEnvironmentVariable(named = RealServerContractTest.VARIABLE, matches = ".+")
final class RealServerContractTest extends SqlServerContract {
  static final String VARIABLE = "LOCKSTEP_TEST_SQLSERVER_URL";

  private final String database = "lockstep_test_" + UUID.randomUUID().toString().replace("-", "");

  @BeforeEach
  void createDatabase() throws SQLException {
    administer("CREATE DATABASE " + database + " COLLATE Latin1_General_CI_AS");
  }

  @AfterEach
  void dropDatabase() throws SQLException {
    administer(
        "ALTER DATABASE %1$s SET SINGLE_USER WITH ROLLBACK IMMEDIATE; DROP DATABASE %1$s"
            .formatted(database));
  }

  private static void administer(String sql) throws SQLException {
    try (Connection connection = connect(System.getenv(VARIABLE));
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  @Override
  protected String url() {
    String server = System.getenv(VARIABLE);
    return server + (server.contains("?") ? "&" : "?") + "database=" + database;
  }

  @Test
  void valuesThatOnlyTheServerCanSpellArriveWhole() {
    assertArrives(
        """
        sql_variant | CAST(0.1 AS float) | VARCHAR | 1.0000000000000001e-001
        sql_variant | CAST(1.2345 AS money) | VARCHAR | 1.2345
        sql_variant | CAST('2025-05-19T14:00:01.007' AS datetime) | VARCHAR | 2025-05-19T14:00:01.007
        sql_variant | 0x00FF | VARCHAR | 0x00FF
        geometry | geometry::Point(1.5, 2, 25830) | VARCHAR | SRID=25830;POINT (1.5 2)
        varchar(2) | CHAR(195) + CHAR(129) | VARCHAR | Ã\u0081
        """
            .lines()
            .toList());
  }
}
