package dev.lockstep.sql.postgres;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.postgres.capture.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/** Opens the extra connections that change capture needs. */
record ReplicationServer(PostgresAddress address) implements Server {
  @Override
  public Connection connect() throws SQLException {
    return PostgresConnections.open(address);
  }

  @Override
  public Connection connectForReplication() throws SQLException {
    Map<String, String> properties = new HashMap<>(address.properties());
    properties.put("replication", "database");
    return PostgresConnections.open(
        new PostgresAddress(address.server(), address.database(), address.schema(), properties));
  }

  @Override
  public LockstepException translate(SQLException failure) {
    return PostgresFailures.translate(address, failure);
  }
}
