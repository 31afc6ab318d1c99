package dev.lockstep.sql.postgres.capture;

import dev.lockstep.connector.capture.ChangedRows;
import dev.lockstep.connector.capture.Changes;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.text.Json;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Changes that keep their source's transaction open, if they have one. Not thread-safe. */
final class SnapshotChanges implements Changes {
  private final ChangedRows rows;
  private final @Nullable Json position;
  private @Nullable JdbcEngine inSnapshot;

  SnapshotChanges(ChangedRows rows, @Nullable Json position, @Nullable JdbcEngine inSnapshot) {
    this.rows = rows;
    this.position = position;
    this.inSnapshot = inSnapshot;
  }

  /** A complete read needs no snapshot of ours: it comes later, and so can only see more. */
  static Changes completeRead(@Nullable String reason, @Nullable Json position) {
    return new SnapshotChanges(new ChangedRows.Unknown(reason), position, null);
  }

  @Override
  public ChangedRows rows() {
    return rows;
  }

  @Override
  public Optional<Json> position() {
    return Optional.ofNullable(position);
  }

  @Override
  public void close() {
    if (inSnapshot != null) {
      Snapshot.end(inSnapshot);
      inSnapshot = null;
    }
  }
}
