package dev.lockstep.sql.postgres;

import dev.lockstep.connector.FirstLoadTable;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Fills a first load's table in the ways that only PostgreSQL has. Not thread-safe. */
final class PostgresFirstLoadTable implements FirstLoadTable {
  /** The names of side tables are fixed, so that a later run can drop those of a killed one. */
  private static final int MOST_SIDE_TABLES = 7;

  /** How long the first commit may be put off. A killed load loses this work. */
  private static final Duration LONGEST_DELAY = Duration.ofSeconds(10);

  private final PostgresCatalog catalog;
  private final PostgresEngine engine;
  private final String name;
  private final String table;
  private final FirstLoadTable standard;
  private final long started = System.nanoTime();

  /**
   * Only the transaction that creates a table can write frozen rows. Other rows are all written a
   * second time, when the key's index build marks them as committed.
   */
  private boolean isNew;

  private boolean usedSideTables;

  /** Takes the name of the hidden table, and that of the table which it is to become. */
  PostgresFirstLoadTable(
      PostgresCatalog catalog, String name, String table, FirstLoadTable standard) {
    this.catalog = catalog;
    this.engine = catalog.engine();
    this.name = name;
    this.table = table;
    this.standard = standard;
  }

  @Override
  public void create(List<Column> columns) {
    standard.create(columns);
    isNew = true;
    engine.wholeLoads().add(name);
  }

  /** Adding a primary key would otherwise scan the table for NULLs, besides building the index. */
  @Override
  public void declareNotNull(List<String> columns) {
    engine.executeWithNext(
        "ALTER TABLE %s %s"
            .formatted(
                catalog.relation(name),
                Sql.list(
                    columns,
                    column -> "ALTER " + engine.dialect().quote(column) + " SET NOT NULL")));
  }

  @Override
  public long load(List<Column> into, ReadRequest request) {
    return load(into, request, new Hints(1, false, false));
  }

  @Override
  public long load(List<Column> into, ReadRequest request, Hints hints) {
    if (!isNew) {
      engine.wholeLoads().remove(name);
    }
    if (engine.equals(request.engine())) {
      return standard.load(into, request);
    }
    // A pooler may keep further clients waiting for the first.
    List<String> sideTables = sideTables(engine.isBehindPooler() ? 0 : hints.connections() - 1);
    CopyStreams streams = new CopyStreams(engine, catalog.relation(name), into, isNew, sideTables);
    long rows = new CopyLoad(engine, into, streams).from(request);
    if (streams.usedSideTables()) {
      usedSideTables = true;
      // Their rows are not frozen, unlike the others.
      engine.wholeLoads().remove(name);
    }
    return rows;
  }

  private List<String> sideTables(int count) {
    return IntStream.rangeClosed(1, Math.min(count, MOST_SIDE_TABLES))
        .mapToObj(number -> catalog.relation(name + "_" + number))
        .toList();
  }

  /** Side tables keep their names and their disk space until the commit. */
  @Override
  public boolean gainsFromLaterCommit() {
    return isNew && !usedSideTables && System.nanoTime() - started < LONGEST_DELAY.toNanos();
  }

  /**
   * Renames the table, unless it has {@link OlderReaders}. Then it is copied, so that every row
   * belongs to this commit, and an older snapshot sees none.
   */
  @Override
  public void publish(List<String> key) {
    String hidden = catalog.relation(name);
    if (new OlderReaders(engine, hidden, engine.wholeLoads().contains(name)).awaitEnd()) {
      engine.dropUnlessLocked(sideTables(MOST_SIDE_TABLES));
      standard.publish(key);
      return;
    }
    String copy = catalog.relation(table);
    engine.executeWithNext("CREATE TABLE %s (LIKE %s)".formatted(copy, hidden));
    engine.execute("INSERT INTO %s SELECT * FROM %s".formatted(copy, hidden));
    drop();
    if (!key.isEmpty()) {
      catalog.addPrimaryKey(table, key);
    }
  }

  @Override
  public long keepLastLoaded(List<Column> key) {
    engine.wholeLoads().remove(name);
    return standard.keepLastLoaded(key);
  }

  /** Every sync calls this, so what a dump has locked is dropped later. */
  @Override
  public void drop() {
    List<String> all = new ArrayList<>(sideTables(MOST_SIDE_TABLES));
    all.add(catalog.relation(name));
    engine.dropUnlessLocked(all);
  }
}
