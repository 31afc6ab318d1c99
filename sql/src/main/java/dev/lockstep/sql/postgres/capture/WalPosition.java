package dev.lockstep.sql.postgres.capture;

import dev.lockstep.state.CapturePosition;
import dev.lockstep.state.StateFormat;
import dev.lockstep.text.Json;
import java.time.Instant;
import org.postgresql.replication.LogSequenceNumber;

/**
 * A table's saved place in the log: the table has every commit whose record starts before it.
 *
 * @param lsn the place, as a number of bytes
 * @param table the source table's OID
 * @param fingerprint changes whenever the log may have missed a change to the table
 */
record WalPosition(long lsn, String slot, long table, String fingerprint, Instant savedAt) {
  static WalPosition fromJson(Json json) {
    return StateFormat.parseOrReportDamage(
        () ->
            new WalPosition(
                LogSequenceNumber.valueOf(json.text(CapturePosition.TEXT)).asLong(),
                json.text(CapturePosition.SLOT),
                json.number("table"),
                json.text("fingerprint"),
                Instant.ofEpochSecond(json.number("saved_at"))),
        "Run \"lockstep state reset\" for this table");
  }

  Json toJson() {
    return new Json()
        .put(CapturePosition.TEXT, text(lsn))
        .put(CapturePosition.SLOT, slot)
        .put("table", table)
        .put("fingerprint", fingerprint)
        .put("saved_at", savedAt.getEpochSecond());
  }

  /** Spells an LSN as PostgreSQL does, such as 16/B374D848. */
  static String text(long lsn) {
    return LogSequenceNumber.valueOf(lsn).asString();
  }
}
