package dev.lockstep.dlt;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.connector.Destination;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Row;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** The cursors in a dlt pipeline's newest finished state. */
record DltState(List<Cursor> cursors) {
  private static final String STATES = "_dlt_pipeline_state";
  private static final String LOADS = "_dlt_loads";
  private static final int MOST_BYTES = 64 << 20;

  /** The characters that lead a decimal, a time and a date. */
  private static final String TYPE_MARKS = "^[\uF026-\uF028]";

  /**
   * One resource's progress.
   *
   * @param value null if it has none yet
   */
  record Cursor(String resource, String column, @Nullable String value) {}

  static DltState read(Destination destination, String pipeline) {
    DestinationTable states = destination.table(STATES);
    DestinationTable loads = destination.table(LOADS);
    if (states.schema().isEmpty() || loads.schema().isEmpty()) {
      throw Errors.refused(
          "The destination has no tables %s and %s. Name dlt's dataset in its URL, with ?schema=.",
          STATES, LOADS);
    }
    Engine engine = destination.engine();
    String finished =
        "%s AS states JOIN %s AS loads ON loads.load_id = states._dlt_load_id WHERE loads.status = 0"
            .formatted(states.relation(), loads.relation());
    List<Row> newest =
        engine.query(
            "SELECT states.state FROM %s AND states.pipeline_name = %s ORDER BY loads.load_id DESC LIMIT 1"
                .formatted(finished, engine.dialect().literal(pipeline)));
    if (newest.isEmpty()) {
      throw Errors.refused(
          "dlt has finished no load of a pipeline \"%s\" here. %s",
          pipeline,
          Words.suggest(
              pipeline,
              Sql.each(
                  engine.query("SELECT DISTINCT states.pipeline_name FROM " + finished),
                  row -> row.text(0))));
    }
    try {
      return parse(Json.parse(unpacked(requireNonNullElse(newest.get(0).textOrNull(0), ""))));
    } catch (IOException | IllegalArgumentException | ClassCastException e) {
      throw Errors.refused(
          "dlt's state of \"%s\" cannot be read (%s). Give each table its cursor with \"lockstep state set\".",
          pipeline, e.getClass().getSimpleName());
    }
  }

  private static String unpacked(String state) throws IOException {
    if (state.stripLeading().startsWith("{")) {
      return state;
    }
    try (InputStream in =
        new InflaterInputStream(new ByteArrayInputStream(Base64.getMimeDecoder().decode(state)))) {
      byte[] bytes = in.readNBytes(MOST_BYTES + 1);
      if (bytes.length > MOST_BYTES) {
        throw Errors.refused(
            "dlt's state is over 64 MB, the limit. Give each table its cursor with \"lockstep state set\".");
      }
      return new String(bytes, UTF_8);
    }
  }

  private static DltState parse(Json state) {
    List<Cursor> cursors = new ArrayList<>();
    for (Json source : children(state, "sources").values()) {
      children(source, "resources")
          .forEach(
              (resource, own) ->
                  children(own, "incremental")
                      .forEach(
                          (column, progress) -> {
                            String value =
                                progress.has("last_value")
                                    ? progress.scalar("last_value").orElse("not a single value")
                                    : null;
                            cursors.add(
                                new Cursor(
                                    resource,
                                    column,
                                    value == null ? null : value.replaceFirst(TYPE_MARKS, "")));
                          }));
    }
    return new DltState(cursors);
  }

  private static Map<String, Json> children(Json parent, String name) {
    Json section = parent.object(name).orElseGet(Json::new);
    Map<String, Json> children = new LinkedHashMap<>();
    section
        .names()
        .forEach(child -> section.object(child).ifPresent(value -> children.put(child, value)));
    return children;
  }
}
