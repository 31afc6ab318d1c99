package dev.lockstep.sql.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Derby has the least SQL: no LIMIT, no window aggregates, no row values and no java.time. */
final class DerbyContractTest extends SourceContract {
  /** One database, as it is slow to make; a user's schema bears the user's name. */
  private final String url =
      "jdbc:derby:memory:erp;create=true;user=u" + UUID.randomUUID().toString().replace("-", "");

  @Override
  protected String url() {
    return url;
  }

  @Override
  protected Connection connect() throws SQLException {
    return SuppliedDrivers.connect(url);
  }

  @Override
  protected String timestamp() {
    return "timestamp";
  }

  @Test
  void timesOfAnOlderDriverDoNotShift() {
    assertArrives(
            """
        timestamp | '2026-03-29 02:30:00.123456789' | TIMESTAMP | 2026-03-29 02:30:00.123456
        timestamp | '1500-03-01 00:00:00' | TIMESTAMP | 1500-03-01 00:00:00
        date | '0001-01-01' | DATE | 0001-01-01
        time | '23:59:59' | TIME | 23:59:59
        decimal(31,11) | 99999999999999999999.99999999999 | DECIMAL(31,11) | 99999999999999999999.99999999999
        clob | 'año' | VARCHAR | año
        """
                .lines()
                .toList())
        .warned("cut to microseconds");
  }
}
