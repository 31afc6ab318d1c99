package dev.lockstep.command.plan;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.engine.Row;
import dev.lockstep.engine.Rows;
import dev.lockstep.engine.TableChange;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import java.util.List;
import java.util.function.UnaryOperator;

/** Wraps an engine and records the statements that create and change tables, for a plan to show. */
record RecordingEngine(MergeEngine engine, List<String> statements) implements MergeEngine {
  @Override
  public Dialect dialect() {
    return engine.dialect();
  }

  @Override
  public void change(TableChange change) {
    statements.add(change.statement(dialect()));
    engine.change(change);
  }

  @Override
  public List<Row> query(String sql) {
    return engine.query(sql);
  }

  @Override
  public String scratch(String name, List<Column> columns) {
    return engine.scratch(name, columns);
  }

  @Override
  public String scratch(String name, String query) {
    statements.add("CREATE TEMPORARY TABLE " + name + " AS\n" + query);
    return engine.scratch(name, query);
  }

  @Override
  public String trueOrError(UnaryOperator<String> condition, String value, ColumnType type) {
    return engine.trueOrError(condition, value, type);
  }

  @Override
  public void analyze(String table, List<Column> columns) {
    engine.analyze(table, columns);
  }

  @Override
  public long load(String table, List<Column> into, ReadRequest request) {
    return engine.load(table, into, request);
  }

  @Override
  public Rows read(ReadRequest request, List<ColumnType> as) {
    return engine.read(request, as);
  }
}
