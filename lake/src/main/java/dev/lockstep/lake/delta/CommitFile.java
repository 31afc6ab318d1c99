package dev.lockstep.lake.delta;

import dev.lockstep.lake.format.FileChanges;
import dev.lockstep.lake.format.NewFile;
import dev.lockstep.lake.format.TableFile;
import dev.lockstep.lake.storage.PathEncoding;
import dev.lockstep.text.Json;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The actions of one commit.
 *
 * @param base null if the commit creates the table
 */
record CommitFile(
    DeltaLog log, @Nullable DeltaVersion base, DeltaDefinition definition, FileChanges changes) {
  static final String ENGINE = "Lockstep";

  /**
   * 9999-01-01, used as lastUpdated. If delta.setTransactionRetentionDuration is set, a checkpoint
   * drops every transaction whose lastUpdated is too old or missing.
   */
  private static final long NEVER_EXPIRES = 253_370_764_800_000L;

  String text(long transaction, @Nullable String runId) {
    long now = System.currentTimeMillis();
    boolean dataChange = changes.purpose() == FileChanges.Purpose.MERGE;
    StringBuilder text = new StringBuilder(line("commitInfo", info(now, runId)));
    if (base == null || !definition.protocol().equals(base.definition().protocol())) {
      text.append(line("protocol", JsonUtils.rowToJson(definition.protocol().toRow())));
    }
    if (base == null || !definition.metadata().equals(base.definition().metadata())) {
      text.append(line("metaData", JsonUtils.rowToJson(definition.metadata().toRow())));
    }
    text.append(
        line(
            "txn",
            new Json()
                .put("appId", StateFiles.APP_ID)
                .put("version", transaction)
                .put("lastUpdated", NEVER_EXPIRES)));
    for (TableFile file : changes.removed()) {
      text.append(
          line(
              "remove",
              JsonUtils.rowToJson(
                  ((DeltaFile) file).entry().toRemoveFileRow(dataChange, Optional.of(now)))));
    }
    changes
        .added()
        .forEach(file -> text.append(line("add", add(file, now).put("dataChange", dataChange))));
    return text.toString();
  }

  static String line(String kind, Object action) {
    return "{\"" + kind + "\":" + action + "}\n";
  }

  private Json info(long now, @Nullable String runId) {
    Json info =
        new Json()
            .put("timestamp", now)
            .put("operation", operation())
            .put("operationParameters", Map.of())
            .put("engineInfo", ENGINE);
    if (base != null) {
      info.put("readVersion", base.number()).put("isBlindAppend", false);
      if (definition.isOn("delta.enableInCommitTimestamps")) {
        info.put("inCommitTimestamp", Math.max(now, base.timestamp() + 1));
      }
    }
    return runId == null ? info : info.put(DeltaTimeline.RUN_ID, runId);
  }

  private String operation() {
    if (changes.purpose() == FileChanges.Purpose.COMPACTION) {
      return "OPTIMIZE";
    }
    return changes.onlyAdds() ? "WRITE" : "MERGE";
  }

  private Json add(NewFile file, long now) {
    Json partition = new Json();
    List<String> columns = file.schema().partitionBy();
    for (int i = 0; i < columns.size(); i++) {
      partition.put(
          file.schema().field(columns.get(i)).storedName(), file.partition().values().get(i));
    }
    return new Json()
        .put("path", PathEncoding.uri(log.table().relativize(file.path()).toString()))
        .put("partitionValues", partition)
        .put("size", file.bytes())
        .put("modificationTime", now)
        .put("stats", DeltaStats.of(file, definition));
  }
}
