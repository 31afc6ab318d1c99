package dev.lockstep.lake.iceberg;

import dev.lockstep.connector.TableTransaction;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * Pins a table to the version that was read, so that a conflicting commit fails. Iceberg would
 * otherwise retry the commit on top of the other writer's, which could insert a key twice.
 */
record PinnedOperations(TableOperations live, @Override TableMetadata current)
    implements TableOperations {
  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata next) {
    try {
      live.commit(base, next);
    } catch (CommitFailedException | NoSuchTableException e) {
      throw TableTransaction.conflict();
    }
  }

  @Override
  public FileIO io() {
    return live.io();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    return live.temp(current).metadataFileLocation(fileName);
  }

  @Override
  public LocationProvider locationProvider() {
    return live.temp(current).locationProvider();
  }

  @Override
  public TableOperations temp(TableMetadata uncommitted) {
    return live.temp(uncommitted);
  }
}
