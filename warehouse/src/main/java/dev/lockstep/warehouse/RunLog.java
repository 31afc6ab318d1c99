package dev.lockstep.warehouse;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.lockstep.SyncResult;
import dev.lockstep.TableCheck;
import dev.lockstep.connector.TableLayout;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Row;
import dev.lockstep.state.CheckRecord;
import dev.lockstep.state.CursorValue;
import dev.lockstep.state.RunRecord;
import dev.lockstep.state.StateFormat;
import dev.lockstep.text.Json;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One target's entries in the history table of its schema. Entries are only inserted, which never
 * conflicts with another run. Of those with one run id, the one that was logged last counts.
 */
final class RunLog {
  private static final String TABLE = "_lockstep_runs";
  private static final String SYNC = "sync";
  private static final String CHECK = "check";
  private static final String REPAIR = "repair";
  private static final AtomicLong LAST_LOGGED = new AtomicLong();

  private final WarehouseCatalog catalog;
  private final Session session;
  private final Dialect dialect;
  private final String name;

  RunLog(WarehouseCatalog catalog, String table) {
    this.catalog = catalog;
    this.session = catalog.engine();
    this.dialect = session.dialect();
    this.name = dialect.literal(catalog.foldedName(table));
  }

  private List<Column> columns() {
    ColumnType text = dialect.type(Kind.TEXT);
    ColumnType number = dialect.type(Kind.BIGINT);
    return List.of(
        new Column("table_name", text),
        new Column("started_at", dialect.type(Kind.TIMESTAMPTZ)),
        new Column("run_id", text),
        new Column("event", text),
        new Column("logged", number),
        new Column("format_version", number),
        new Column("part", number),
        new Column("parts", number),
        new Column("result", text));
  }

  /** Creates the history table if it is missing, and returns the INSERTs that log a run. */
  List<RowWrites.OtherInsert> inserts(SyncResult run) {
    String event = RunRecord.SYNCS.contains(run.event()) ? SYNC : REPAIR;
    return inserts(run.startedAt(), run.runId(), event, RunRecord.toJson(run));
  }

  void add(SyncResult run) {
    execute(inserts(run));
  }

  void add(TableCheck check) {
    execute(inserts(check.startedAt(), check.runId(), CHECK, CheckRecord.toJson(check)));
  }

  private void execute(List<RowWrites.OtherInsert> inserts) {
    inserts.forEach(insert -> session.execute(insert.sql()));
  }

  private List<RowWrites.OtherInsert> inserts(
      Instant startedAt, String runId, String event, Json entry) {
    catalog.createIfMissing(TABLE, () -> catalog.create(TABLE, columns(), TableLayout.NONE));
    long logged = LAST_LOGGED.updateAndGet(last -> Math.max(last + 1, System.currentTimeMillis()));
    List<String> parts = TextParts.of(entry.toString());
    List<RowWrites.OtherInsert> inserts = new ArrayList<>();
    for (String part : parts) {
      String values =
          "VALUES (%s, %s, %s, '%s', %s, %s, %s, %s, %s)"
              .formatted(
                  name,
                  dialect.cursorLiteral(CursorValue.Temporal.of(startedAt)),
                  dialect.literal(runId),
                  event,
                  logged,
                  StateFormat.FORMAT_VERSION,
                  inserts.size(),
                  parts.size(),
                  dialect.literal(part));
      inserts.add(
          new RowWrites.OtherInsert(catalog.relation(TABLE), Columns.names(columns()), values));
    }
    return inserts;
  }

  private String own(String condition) {
    return " FROM %s WHERE table_name = %s AND %s"
        .formatted(catalog.relation(TABLE), name, condition);
  }

  List<SyncResult> runs(int limit) {
    return newest("event <> '" + CHECK + "'", limit).map(RunRecord::fromJson).toList();
  }

  List<TableCheck> checks(int limit) {
    return newest("event = '" + CHECK + "'", limit).map(CheckRecord::fromJson).toList();
  }

  /** Leaves out an entry whose writer was killed between its parts. */
  private Stream<Json> newest(String condition, int limit) {
    if (!catalog.exists(TABLE)) {
      return Stream.empty();
    }
    List<Row> rows =
        session.query(
            """
            SELECT place, format_version, parts, result FROM (
              SELECT format_version, part, parts, result,
                dense_rank() OVER (ORDER BY started_at DESC, run_id) AS place,
                rank() OVER (PARTITION BY run_id ORDER BY logged DESC) AS age
              %s) AS entries
            WHERE place <= %s AND age = 1 ORDER BY place, part"""
                .formatted(own(condition), limit));
    Map<Long, List<Row>> entries =
        rows.stream().collect(groupingBy(row -> row.number(0), TreeMap::new, Collectors.toList()));
    return entries.values().stream()
        .filter(parts -> parts.size() == parts.get(0).number(2))
        .map(
            parts ->
                RunRecord.parse(
                    parts.get(0).number(1),
                    parts.stream().map(part -> part.text(3)).collect(joining())));
  }

  /** Deletes all but this many of the newest syncs. */
  void trim(int syncs) {
    if (!catalog.exists(TABLE)) {
      return;
    }
    String all = own("event = '" + SYNC + "'");
    List<Row> surplus =
        session.query(
            "SELECT logged%s AND part = 0 ORDER BY logged DESC LIMIT 1 OFFSET %s"
                .formatted(all, syncs));
    surplus.forEach(row -> session.execute("DELETE" + all + " AND logged <= " + row.number(0)));
  }

  void clear() {
    if (catalog.exists(TABLE)) {
      session.execute("DELETE" + own("1 = 1"));
    }
  }
}
