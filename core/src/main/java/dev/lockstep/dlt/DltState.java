package dev.lockstep.dlt;

import static dev.lockstep.dlt.DltJson.children;
import static dev.lockstep.dlt.DltLoad.LOADS;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.connector.Destination;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.Row;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import dev.lockstep.text.Sql;
import dev.lockstep.text.Words;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The cursors in a dlt pipeline's newest finished state. */
public record DltState(List<Cursor> cursors) {
  private static final String STATES = "_dlt_pipeline_state";

  /**
   * One resource's progress.
   *
   * @param value null if it has none yet
   */
  public record Cursor(String resource, String column, @Nullable String value) {}

  public static DltState read(Destination destination, String pipeline) {
    DestinationTable states = destination.table(STATES);
    DestinationTable loads = destination.table(LOADS);
    if (states.schema().isEmpty() || loads.schema().isEmpty()) {
      throw Errors.refused(
          "The destination has no tables %s and %s. Name dlt's dataset in its URL, with ?schema=.",
          STATES, LOADS);
    }
    MergeEngine engine = destination.engine();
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
      return parse(DltJson.parse(requireNonNullElse(newest.get(0).textOrNull(0), "")));
    } catch (IllegalArgumentException | ClassCastException e) {
      throw Errors.refused(
          "dlt's state of \"%s\" cannot be read (%s). Give each table its cursor with \"lockstep state set\".",
          pipeline, String.valueOf(e.getMessage()));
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
                          (column, progress) ->
                              cursors.add(new Cursor(resource, column, lastValue(progress)))));
    }
    return new DltState(cursors);
  }

  private static @Nullable String lastValue(Json progress) {
    return progress.has("last_value")
        ? DltJson.value(progress, "last_value").orElse("not a single value")
        : null;
  }
}
