package dev.lockstep.sql;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The three tables in which a schema keeps state, history and the ledger of files. */
final class StateTables {
  static final String STATE = "_lockstep_state";
  static final String RUNS = "_lockstep_runs";
  static final String FILES = "_lockstep_files";

  private final WritableCatalog catalog;
  private boolean exist;

  StateTables(WritableCatalog catalog) {
    this.catalog = catalog;
  }

  boolean exist() {
    exist = exist || catalog.exists(STATE);
    return exist;
  }

  /** Creates them if need be, in a transaction of their own. */
  void ensure() {
    if (exist()) {
      return;
    }
    catalog.createShared(
        List.of(
            """
            CREATE TABLE IF NOT EXISTS %s (
              table_name text, name text, stamp text NOT NULL, digest text NOT NULL,
              PRIMARY KEY (table_name, name))"""
                .formatted(catalog.relation(FILES)),
            """
            CREATE TABLE IF NOT EXISTS %s (
              table_name text, started_at timestamptz, run_id text,
              format_version integer NOT NULL, result text NOT NULL,
              PRIMARY KEY (table_name, started_at, run_id))"""
                .formatted(catalog.relation(RUNS)),
            """
            CREATE TABLE IF NOT EXISTS %s (
              table_name text PRIMARY KEY, format_version integer NOT NULL, state text NOT NULL)"""
                .formatted(catalog.relation(STATE))));
    exist = true;
  }

  List<String> syncedTables() {
    if (!exist()) {
      return List.of();
    }
    List<String> stored =
        catalog.engine().texts("SELECT table_name FROM " + catalog.relation(STATE));
    Map<String, String> spellings = new HashMap<>();
    catalog
        .tables()
        .forEach(name -> spellings.put(catalog.engine().dialect().foldedName(name), name));
    return stored.stream().map(name -> spellings.getOrDefault(name, name)).sorted().toList();
  }
}
