package dev.lockstep.command.alert;

import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.text.Json;
import dev.lockstep.text.Words;
import java.util.ArrayList;
import java.util.List;

/** One table's event, and the labels that Lockstep gives it. */
record LokiLine(String job, String table, Json event) {
  /**
   * Loki's default limit is "256KB", which could mean 256,000 or 262,144 bytes. This is the
   * smaller.
   */
  private static final int MAX_BYTES = 256_000;

  /** Even at four bytes a character, this fits Loki's limit of 2,048 bytes for a label's value. */
  private static final int MAX_TABLE_NAME_LENGTH = 500;

  LokiLine {
    table = Words.shorten(table, MAX_TABLE_NAME_LENGTH);
  }

  /** Runs come first, since a check's counts are taken after its heal. */
  static List<LokiLine> of(List<TableCheck> checks, List<SyncResult> runs) {
    List<LokiLine> lines = new ArrayList<>();
    for (SyncResult run : runs) {
      String job =
          switch (run.event()) {
            case SYNC, RELOAD -> "lockstep_sync";
            case REPAIR, HEAL -> "lockstep_heal";
          };
      lines.add(new LokiLine(job, run.table(), EventJson.of(run, MAX_BYTES)));
    }
    for (TableCheck check : checks) {
      lines.add(new LokiLine("lockstep_check", check.table(), EventJson.of(check, MAX_BYTES)));
    }
    return lines;
  }
}
