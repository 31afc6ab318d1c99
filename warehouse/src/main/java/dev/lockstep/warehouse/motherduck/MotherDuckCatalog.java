package dev.lockstep.warehouse.motherduck;

import dev.lockstep.engine.SourceEngine;
import dev.lockstep.sql.WritableCatalog;
import dev.lockstep.types.Column;
import dev.lockstep.types.SchemaPart;
import dev.lockstep.warehouse.Commits;
import dev.lockstep.warehouse.KeyFilter;
import dev.lockstep.warehouse.ScratchInSchema;
import dev.lockstep.warehouse.StateTableCommits;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One schema of MotherDuck, which is read as a DuckDB file's is. Unlike other warehouses it
 * enforces its keys. A temporary table would lie on this machine, and a join with it could download
 * the target.
 */
record MotherDuckCatalog(
    @Override MotherDuckSession engine, MotherDuckAddress address, WritableCatalog duckDb)
    implements ScratchInSchema {
  @Override
  public String schema() {
    return duckDb.schema();
  }

  @Override
  public String identity() {
    return address + "/" + schema();
  }

  @Override
  public Optional<MotherDuckCatalog> inSchema(String other) {
    return duckDb.inSchema(other).map(sibling -> new MotherDuckCatalog(engine, address, sibling));
  }

  @Override
  public List<String> schemas() {
    return duckDb.schemas();
  }

  @Override
  public List<String> tables() {
    return duckDb.tables();
  }

  @Override
  public String relation(String table) {
    return duckDb.relation(table);
  }

  @Override
  public boolean exists(String table) {
    return duckDb.exists(table);
  }

  @Override
  public Optional<Entry> find(String table) {
    return duckDb.find(table);
  }

  @Override
  public List<Column> describe(String query) {
    return duckDb.describe(query);
  }

  @Override
  public List<SchemaPart> parts(String name, Set<SchemaPart.Type> types) {
    return duckDb.parts(name, types);
  }

  @Override
  public Optional<String> mayMatch(
      SourceEngine reader, String table, String others, List<Column> columns) {
    return KeyFilter.within(reader, others, columns);
  }

  @Override
  public Commits commits() {
    return new StateTableCommits(this, (stateTable, statements) -> engine.commit(statements));
  }

  @Override
  public String tableId(String table) {
    return duckDb.incarnation(table);
  }

  @Override
  public String comment(String table) {
    return duckDb.comments(table).stream()
        .filter(comment -> comment.name().isEmpty())
        .map(SchemaPart.Comment::text)
        .findFirst()
        .orElse("");
  }

  @Override
  public void ensureSchema() {
    if (schemas().stream().noneMatch(schema()::equalsIgnoreCase)) {
      duckDb.createShared(List.of());
    }
  }

  @Override
  public void widen(String table, Column column) {
    duckDb
        .engine()
        .transaction(
            () -> {
              duckDb.widen(table, column);
              return column;
            });
  }
}
