package dev.lockstep.lake.table;

import dev.lockstep.SyncResult;
import dev.lockstep.state.Fingerprint;
import dev.lockstep.state.RunRecord;
import dev.lockstep.state.StateFormat;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Json;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The state that is committed together with a table's rows. The parts that can grow large are in
 * separate immutable files, which are written first and referred to by name.
 *
 * @param id the commit's id; empty for a table that has no state
 * @param previous the id of the record that this one replaced
 * @param run the run that committed the record, in case it died before writing the run log
 */
record StateRecord(String id, String previous, Content content, @Nullable SyncResult run) {
  /** The name of the ledger's copy in the side folder. */
  static final String LEDGER_COPY = "ledger.jsonl";

  static final StateRecord NONE =
      new StateRecord(
          "",
          "",
          new Content(TableState.NONE, List.of(), VerifiedUniqueKey.NONE, null, null, null, 0),
          null);

  /**
   * The part of the record that describes the table.
   *
   * @param order the columns by which the data files are sorted
   * @param ledger the name of the file that lists the loaded source files
   * @param tombstones the name of the file of deleted keys
   * @param load the file name prefix of an unfinished first load's chunks
   */
  record Content(
      TableState state,
      List<String> order,
      VerifiedUniqueKey unique,
      @Nullable String ledger,
      @Nullable String tombstones,
      @Nullable String load,
      long chunks) {
    /**
     * Returns the content for the copy beside the table. That copy is used only if the table was
     * dropped or lost its state, so it leaves out whatever depends on the table's files.
     */
    Content detached() {
      return new Content(
          state.fingerprint() == null
              ? state
              : state.withFingerprint(Fingerprint.matchingNoTable("dropped")),
          order,
          VerifiedUniqueKey.NONE,
          ledger == null ? null : LEDGER_COPY,
          null,
          load,
          chunks);
    }
  }

  String toJson() {
    return new Json()
        .put("format_version", content.state.formatVersion())
        .put("id", id)
        .put("previous", previous)
        .put("state", content.state.toJson())
        .put("order", content.order)
        .put("unique_key", content.unique.columns())
        .put("unique_in", content.unique.files())
        .put("ledger", content.ledger)
        .put("tombstones", content.tombstones)
        .put("load", content.load)
        .put("chunks", content.chunks)
        .put("run", run == null ? null : RunRecord.toJson(run))
        .toString();
  }

  /** Parses a record. Fails if it has a newer format version or is damaged. */
  static StateRecord fromJson(String text, String remedy) {
    return StateFormat.parseOrReportDamage(
        () -> {
          Json json = Json.parse(text);
          StateFormat.checkFormat(json.number("format_version"));
          Json state =
              json.object("state")
                  .orElseThrow(() -> new IllegalArgumentException("it has no state"));
          Content content =
              new Content(
                  TableState.fromJson(state),
                  json.texts("order"),
                  new VerifiedUniqueKey(json.texts("unique_key"), json.text("unique_in")),
                  fileName(json, "ledger"),
                  fileName(json, "tombstones"),
                  fileName(json, "load"),
                  json.number("chunks"));
          return new StateRecord(
              json.text("id"),
              json.text("previous"),
              content,
              json.object("run").map(RunRecord::fromJson).orElse(null));
        },
        remedy);
  }

  private static @Nullable String fileName(Json json, String field) {
    String name = json.textOrNull(field);
    if (name != null && !name.matches("\\w[\\w.-]*")) {
      throw new IllegalArgumentException("its " + field + " is not a file's name");
    }
    return name;
  }
}
