package dev.lockstep.command.alert;

import dev.lockstep.pipeline.ReportTargets;
import dev.lockstep.text.Json;
import dev.lockstep.text.Words;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/** Speaks Loki's push protocol. A retry repeats the same timestamps and lines. */
record LokiPush(ReportTargets.Loki loki, Duration timeout) {
  private static final int STORED = 204;
  private static final int BLOCKED = 260;

  /** Loki always rejects a push that is larger than its burst size, which is a few megabytes. */
  private static final int MAX_BYTES = 1_000_000;

  /** Stops at the first push that is not confirmed, with {@link DeliveryException}. */
  void send(List<LokiLine> lines) {
    List<List<Json>> pushes = pushes(lines);
    JsonPoster poster = new JsonPoster(loki.push(), timeout);
    int unconfirmed = lines.size();
    try {
      for (List<Json> streams : pushes) {
        int status = poster.post(new Json().put("streams", streams).toString());
        if (status != STORED) {
          throw new DeliveryException(explain(status));
        }
        unconfirmed -= streams.size();
      }
    } catch (DeliveryException e) {
      throw new DeliveryException(
          "Loki did not confirm " + Words.count(unconfirmed, "event") + ". " + e.getMessage());
    }
  }

  /**
   * Groups the lines into requests. Their timestamps are the time of sending, a nanosecond apart,
   * because Loki may reject a line that is hours old.
   */
  private List<List<Json>> pushes(List<LokiLine> lines) {
    long time = ChronoUnit.NANOS.between(Instant.EPOCH, Instant.now());
    List<List<Json>> pushes = new ArrayList<>();
    int room = 0;
    for (LokiLine line : lines) {
      Json stream = stream(line, time++);
      int bytes = EventJson.bytes(stream);
      if (bytes > room) {
        pushes.add(new ArrayList<>());
        room = MAX_BYTES;
      }
      pushes.get(pushes.size() - 1).add(stream);
      room -= bytes;
    }
    return pushes;
  }

  private Json stream(LokiLine line, long time) {
    Json labels = new Json().put("job", line.job()).put("table", line.table());
    loki.labels().forEach(labels::put);
    return new Json()
        .put("stream", labels)
        .put("values", List.of(List.of(Long.toString(time), line.event().toString())));
  }

  private static String explain(int status) {
    String response = JsonPoster.explain(status);
    if (status == BLOCKED) {
      return response + " Ingestion is blocked for this tenant; ask Loki's operator.";
    } else if (status / 100 == 2) {
      return response + " Loki confirms with 204, so check that the URL is Loki's.";
    } else if (status == 401) {
      return response + " A Loki with several tenants also needs \"tenant\".";
    }
    return status == 400 ? response + " Check Loki's limits on labels and lines." : response;
  }
}
