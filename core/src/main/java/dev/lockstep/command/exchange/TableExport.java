package dev.lockstep.command.exchange;

import dev.lockstep.SyncListener;
import dev.lockstep.SyncResult;
import dev.lockstep.command.DestinationTables;
import dev.lockstep.command.status.SnapshotSelector;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.run.Cancellation;
import dev.lockstep.run.RunRecorder;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;

/** Copies the rows of a destination table into a Parquet file. */
final class TableExport {
  private final TableSpec spec;
  private final Optional<SnapshotSelector> past;
  private final Connectors connectors;
  private final Cancellation cancellation = new Cancellation();
  private final RunRecorder recorder;

  TableExport(TableSpec spec, Optional<String> asOf, Connectors connectors, SyncListener listener) {
    this.spec = spec;
    this.past = asOf.map(SnapshotSelector::new);
    this.connectors = connectors;
    this.recorder = new RunRecorder(SyncResult.Event.SYNC, spec.name(), "", listener, cancellation);
  }

  /** Returns the columns that it wrote. An interrupt cancels it. */
  List<Column> writeTo(Path file) {
    DestinationTables tables = new DestinationTables(PipelineSpec.EMPTY, connectors);
    return cancellation.run(
        () ->
            tables.visit(
                spec,
                (name, engine, table) -> {
                  ReadRequest request = request(engine, rows(table));
                  cancellation.during(engine::cancel, () -> write(engine, request, file));
                  return request.columns();
                }));
  }

  private SourceTable rows(DestinationTable table) {
    TableSchema schema =
        table
            .schema()
            .orElseThrow(
                () ->
                    Errors.refused(
                        "%s has no table \"%s\". Check both names.",
                        spec.destination(), spec.name()));
    return past.map(selector -> selector.read(spec.name(), table))
        .orElseGet(() -> SourceTable.of(table.relation(), schema));
  }

  private ReadRequest request(MergeEngine engine, SourceTable rows) {
    Dialect dialect = engine.dialect();
    List<Column> all = rows.schema().columns();
    List<Column> columns =
        spec.options().has(Option.COLUMNS)
            ? Columns.named(all, spec.options().list(Option.COLUMNS), Option.COLUMNS)
            : all;
    StringJoiner list = new StringJoiner(", ");
    for (int i = 0; i < columns.size(); i++) {
      list.add(dialect.quote(columns.get(i)) + " AS " + ReadRequest.alias(i));
    }
    // The condition is in a query of its own, where no alias can hide a column of the same name.
    String query =
        "SELECT %s FROM (SELECT * FROM %s WHERE %s) AS _lockstep_rows"
            .formatted(
                list,
                dialect.aliased(rows.relation(), "source", all),
                Sql.all(spec.options().sql(Option.WHERE).stream().toList()));
    return new ReadRequest(engine, query, columns, read -> recorder.progress("reading", read, 0));
  }

  /** Where the destination's engine is the embedded one, no row passes through Java. */
  private void write(MergeEngine engine, ReadRequest request, Path file) {
    recorder.progress("reading", 0, 0);
    connectors.inEmbeddedEngine(
        embedded ->
            (embedded.dialect().name().equals(engine.dialect().name()) ? engine : embedded)
                .writeParquet(file, request));
  }
}
