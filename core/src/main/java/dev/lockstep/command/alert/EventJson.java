package dev.lockstep.command.alert;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.Difference;
import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.state.CheckRecord;
import dev.lockstep.state.DifferenceRecord;
import dev.lockstep.state.RunRecord;
import dev.lockstep.text.Json;
import dev.lockstep.text.Words;
import java.util.List;
import java.util.Map;

/**
 * Builds a result's JSON within a size limit. If it had to be cut, it has the fields {@code
 * truncated} and {@code omitted_keys}. The counts are never cut.
 */
final class EventJson {
  private static final int MAX_WARNINGS = 10;

  private EventJson() {}

  static Json of(SyncResult run, int maxBytes) {
    return fit(
        RunRecord.toJson(run),
        "deleted_keys",
        RunRecord.deletedKeys(RunRecord.redact(run)),
        maxBytes);
  }

  static Json of(TableCheck check, int maxBytes) {
    return fit(CheckRecord.toJson(check), "samples", CheckRecord.redact(check).samples(), maxBytes);
  }

  private static Json fit(Json json, String field, List<Difference> keys, int maxBytes) {
    if (bytes(json) <= maxBytes) {
      return json;
    }
    json.put("truncated", true);
    if (bytes(keep(0, json, field, keys)) > maxBytes) {
      // There are at most thirteen texts, and an escaped character takes six bytes, so they then
      // use at most 78% of the limit.
      shortenTexts(json, maxBytes / 100);
    }
    int fitting = 0;
    int tooMany = keys.size() + 1;
    while (tooMany - fitting > 1) {
      int middle = (fitting + tooMany) / 2;
      if (bytes(keep(middle, json, field, keys)) <= maxBytes) {
        fitting = middle;
      } else {
        tooMany = middle;
      }
    }
    return keep(fitting, json, field, keys);
  }

  private static Json keep(int count, Json json, String field, List<Difference> keys) {
    return json.put("omitted_keys", keys.size() - count)
        .put(field, DifferenceRecord.toJson(keys.subList(0, count)));
  }

  private static void shortenTexts(Json json, int length) {
    for (String name : List.of("table", "cursor", "error")) {
      json.scalar(name).ifPresent(text -> json.put(name, Words.shorten(text, length)));
    }
    json.put(
        "warnings",
        json.texts("warnings").stream()
            .limit(MAX_WARNINGS)
            .map(text -> Words.shorten(text, length))
            .toList());
    if (json.has("stale_columns")) {
      json.put("stale_columns", Map.of());
    }
  }

  static int bytes(Json json) {
    return json.toString().getBytes(UTF_8).length;
  }
}
