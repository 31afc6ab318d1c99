package dev.lockstep.sql.mysql.binlog;

import dev.lockstep.state.CapturePosition;
import dev.lockstep.text.Json;
import java.time.Instant;
import java.util.Optional;

/**
 * The place in the log up to which a table is current.
 *
 * @param at the {@link LogOffset} of the first transaction that may be missing from the table
 * @param from where reading must start: earlier than {@code at} if an XA transaction was prepared
 *     before that, and had not ended
 * @param fileCreated when the file of {@code at} was begun, which tells it from a file of the same
 *     name in a log that was reset
 * @param gtids MySQL's {@code gtid_executed}; empty for MariaDB
 */
record BinlogPosition(
    String file,
    long at,
    long from,
    long fileCreated,
    String gtids,
    Instant taken,
    KeyLayout layout) {

  /** Returns empty for the position of another kind of source. */
  static Optional<BinlogPosition> fromJson(Json json) {
    return json.object("binlog")
        .map(
            log ->
                new BinlogPosition(
                    log.text("file"),
                    LogOffset.of(log.text("file"), log.number("offset")),
                    LogOffset.of(log.text("from_file"), log.number("from_offset")),
                    log.number("file_created"),
                    log.flag("gtids") ? json.text(CapturePosition.TEXT) : "",
                    Instant.ofEpochSecond(log.number("taken")),
                    KeyLayout.fromJson(log.object("table").orElseThrow())));
  }

  Json toJson() {
    return new Json()
        .put(CapturePosition.TEXT, gtids.isEmpty() ? file + ":" + LogOffset.offset(at) : gtids)
        .put(
            "binlog",
            new Json()
                .put("file", file)
                .put("offset", LogOffset.offset(at))
                .put("from_file", LogOffset.fileName(file, from))
                .put("from_offset", LogOffset.offset(from))
                .put("file_created", fileCreated)
                .put("gtids", !gtids.isEmpty())
                .put("taken", taken.getEpochSecond())
                .put("table", layout.toJson()));
  }
}
