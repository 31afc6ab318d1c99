package dev.lockstep.lake.iceberg;

import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;

/**
 * A snapshot that changes no file. A REST catalog can make a commit depend on the table's snapshot
 * but not on its properties, so two commits of state alone would otherwise both land.
 */
final class StateSnapshot {
  private static final String MARK = "lockstep.state-only";

  private StateSnapshot() {}

  /** Adds one, unless the transaction has a snapshot that the table did not. */
  static void ensure(Transaction transaction, Table before) {
    if (IcebergVersion.anchor(transaction.table().currentSnapshot())
        .equals(IcebergVersion.anchor(before.currentSnapshot()))) {
      transaction.newFastAppend().set(MARK, "true").commit();
    }
  }

  static boolean is(Snapshot snapshot) {
    return snapshot.summary() != null && snapshot.summary().containsKey(MARK);
  }
}
