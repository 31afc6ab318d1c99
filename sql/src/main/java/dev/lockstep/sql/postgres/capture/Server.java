package dev.lockstep.sql.postgres.capture;

import dev.lockstep.LockstepException;
import java.sql.Connection;
import java.sql.SQLException;

/** Opens more connections to a source's database. Thread-safe. */
public interface Server {
  Connection connect() throws SQLException;

  /** Opens a connection that takes replication commands as well as SQL. */
  Connection connectForReplication() throws SQLException;

  LockstepException translate(SQLException failure);
}
