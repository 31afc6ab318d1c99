package dev.lockstep.warehouse.bigquery;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.Rows;
import dev.lockstep.sql.JdbcSession;
import dev.lockstep.sql.TextValues;
import dev.lockstep.text.Json;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import dev.lockstep.warehouse.CountedSql;
import dev.lockstep.warehouse.RowSecurity;
import dev.lockstep.warehouse.Session;
import dev.lockstep.warehouse.StateTableCommits;
import dev.lockstep.warehouse.UrlParameters;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs each statement as a job. It holds nothing that must be closed. Not thread-safe. */
final class BigQuerySession implements Session, StateTableCommits.Transactions {
  final RestApi api;
  final Jobs jobs;
  private boolean hasReadMasked;

  BigQuerySession(RestApi api) {
    this.api = api;
    this.jobs = new Jobs(api);
  }

  @Override
  public Dialect dialect() {
    return BigQueryDialect.INSTANCE;
  }

  /** Runs SQL that reads rows, which would look deleted or changed if a policy hid them. */
  private Json reading(String sql) {
    Json job = jobs.run(sql);
    boolean isMasked = Jobs.statistics(job, "dataMaskingStatistics").toMap().containsValue(true);
    hasReadMasked |= isMasked;
    boolean isFiltered =
        isMasked || Jobs.statistics(job, "rowLevelSecurityStatistics").toMap().containsValue(true);
    if (isFiltered && !UrlParameters.acceptsRowSecurity(api.address().parameters())) {
      throw RowSecurity.refusal(
          "A row access policy or a masking rule",
          "a table in " + api.address(),
          "Grant the account all rows, and Fine-Grained Reader on masked columns.");
    }
    return job;
  }

  /** Whether a masking rule has replaced any value that this session read. */
  boolean hasReadMasked() {
    return hasReadMasked;
  }

  private ResultPages result(String sql) {
    return new ResultPages(api, jobs.path("queries", reading(sql), ""));
  }

  @Override
  public long execute(String sql) {
    return Jobs.number(Jobs.statistics(reading(sql), "query"), "numDmlAffectedRows");
  }

  @Override
  public List<Row> query(String sql) {
    ResultPages pages = result(sql);
    List<Column> columns = pages.columns();
    return pages.all().stream().map(row -> withTimesAsText(row, columns)).toList();
  }

  private static Row withTimesAsText(Row row, List<Column> columns) {
    List<@Nullable String> values = new ArrayList<>(row.values());
    for (int column = 0; column < values.size(); column++) {
      ColumnType type = columns.get(column).type();
      if (type.kind() == Kind.TIMESTAMPTZ && values.get(column) != null) {
        values.set(column, TextValues.of(row.number(column), type) + "+00");
      }
    }
    return new Row(values);
  }

  @Override
  public Rows read(ReadRequest request, List<ColumnType> as) {
    List<ColumnType> types = JdbcSession.types(request.columns());
    IntPredicate needsText = column -> types.get(column).kind().hasLooseEquality();
    String query =
        IntStream.range(0, types.size()).noneMatch(needsText)
            ? request.query()
            : request.project(
                column ->
                    needsText.test(column)
                        ? dialect().asText(ReadRequest.alias(column), types.get(column))
                        : ReadRequest.alias(column));
    return new BigQueryRows(result(query), request, as);
  }

  /**
   * Finds no end for a chunk of a large table, which is therefore read by one query. Without an
   * index, each chunk would be billed for the whole table.
   */
  @Override
  public @Nullable String valueAtOffset(String sql, long skipped) {
    return Jobs.number(jobs.dryRun(sql), "totalBytesProcessed") > Jobs.LEAST_BILLED_BYTES
        ? null
        : Session.super.valueAtOffset(sql, skipped);
  }

  @Override
  public long upload(String relation, List<Column> into, Rows rows) {
    return LoadJob.run(api, jobs, BigQueryCatalog.reference(relation), into, rows);
  }

  /** Sends the commit as one script, which BigQuery rolls back at its first error. */
  @Override
  public void run(String stateTable, List<CountedSql> statements) {
    StringJoiner script = new StringJoiner(";\n", "BEGIN TRANSACTION;\n", ";\nCOMMIT TRANSACTION;");
    for (CountedSql statement : statements) {
      script.add(statement.sql());
      if (statement.rows() != CountedSql.ANY) {
        script.add(
            "ASSERT @@row_count = " + statement.rows() + " AS '" + ServiceError.OUTDATED + "'");
      }
    }
    jobs.run(script.toString());
  }

  @Override
  public void cancel() {
    jobs.cancel();
  }

  @Override
  public void close() {}
}
