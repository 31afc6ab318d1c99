package dev.lockstep.lake.iceberg;

import dev.lockstep.connector.JdbcAddress;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;
import java.util.Properties;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.apache.iceberg.jdbc.UncheckedSQLException;

/**
 * Connects to a SQL catalog from Lockstep's class loader. Under Spark, Iceberg's class loader may
 * not see the JDBC driver.
 */
final class JdbcCatalogPool extends JdbcClientPool {
  private final JdbcAddress address;

  JdbcCatalogPool(JdbcAddress address) {
    super(address.url(), Map.of());
    this.address = address;
  }

  @Override
  protected Connection newClient() {
    Properties properties = new Properties();
    properties.putAll(address.properties());
    try {
      return DriverManager.getConnection(address.url(), properties);
    } catch (SQLException e) {
      throw new UncheckedSQLException(e, "Failed to connect: %s", address.url());
    }
  }
}
