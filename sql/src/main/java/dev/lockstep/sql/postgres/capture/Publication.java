package dev.lockstep.sql.postgres.capture;

import dev.lockstep.engine.Row;
import dev.lockstep.sql.JdbcEngine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;

/** The publication, which lists the tables whose changes a slot sends. */
record Publication(JdbcEngine engine, String name) {
  /**
   * How a table stands in an existing publication.
   *
   * @param isComplete whether it sends every kind of change, under the name of a partition's root
   * @param version changes when the publication is altered, or the table is listed anew
   * @param isFiltered whether the table is listed with a row filter or a column list
   * @param listsAncestor whether it lists a table of which this one is a partition
   */
  record Entry(
      boolean isComplete,
      boolean isOwned,
      boolean isListed,
      String version,
      boolean isFiltered,
      boolean listsAncestor) {
    boolean sendsAllChanges() {
      return isComplete && isListed && !isFiltered;
    }
  }

  /** A listed table. */
  record Table(long oid, String schema, String name, String relation, boolean hasIdentity) {}

  /** Empty if there is no such publication. */
  Optional<Entry> entry(long table) {
    String query =
        """
        SELECT pubinsert AND pubupdate AND pubdelete AND pubtruncate AND pubviaroot,
          pg_has_role(pubowner, 'USAGE'), puballtables OR r.oid IS NOT NULL,
          concat_ws('/', p.oid, p.xmin, r.oid),
          coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') IS NOT NULL,
          EXISTS (SELECT FROM pg_partition_ancestors(%2$s) WHERE relid <> %2$s AND (puballtables
            OR relid IN (SELECT prrelid FROM pg_publication_rel WHERE prpubid = p.oid)))
        FROM pg_publication p LEFT JOIN pg_publication_rel r ON prpubid = p.oid AND prrelid = %2$s
        WHERE pubname = %1$s""";
    return engine.query(query.formatted(literal(), "CAST(" + table + " AS oid)")).stream()
        .findFirst()
        .map(
            row ->
                new Entry(
                    row.flag(0), row.flag(1), row.flag(2), row.text(3), row.flag(4), row.flag(5)));
  }

  boolean exists() {
    return engine.exists("pg_publication", "pubname = " + literal());
  }

  /** Returns the tables that are listed by name. */
  List<Table> tables() {
    String query =
        """
        SELECT prrelid, nspname, relname, format('%%I.%%I', nspname, relname), NOT EXISTS (
          SELECT FROM pg_class c
          WHERE c.oid = ANY (prrelid || ARRAY(SELECT CAST(relid AS oid) FROM pg_partition_tree(
              CASE WHEN listed.relkind = 'p' THEN prrelid END)))
            AND c.relkind = 'r' AND c.relreplident <> 'f'
            AND NOT EXISTS (SELECT FROM pg_index i WHERE %s))
        FROM pg_publication p JOIN pg_publication_rel ON prpubid = p.oid
          JOIN pg_class listed ON listed.oid = prrelid JOIN pg_namespace n ON n.oid = relnamespace
        WHERE pubname = %s ORDER BY 4""";
    return engine.query(query.formatted(TableFacts.IS_IDENTITY_INDEX, literal())).stream()
        .map(row -> new Table(row.number(0), row.text(1), row.text(2), row.text(3), row.flag(4)))
        .toList();
  }

  /** Returns the columns of each published table's primary key, by the table's OID. */
  Map<Long, List<String>> primaryKeys() {
    String query =
        """
        SELECT c.oid, coalesce(attname, '')
        FROM pg_publication p JOIN pg_class c ON puballtables AND relkind IN ('r', 'p') AND c.oid >= 16384
            OR c.oid IN (SELECT prrelid FROM pg_publication_rel WHERE prpubid = p.oid)
          LEFT JOIN pg_index ON indrelid = c.oid AND indisprimary
          LEFT JOIN unnest(indkey[0:indnkeyatts - 1]) WITH ORDINALITY AS part (number, place) ON true
          LEFT JOIN pg_attribute ON attrelid = c.oid AND attnum = number
        WHERE pubname = %s ORDER BY place""";
    Map<Long, List<String>> keys = new HashMap<>();
    for (Row row : engine.query(query.formatted(literal()))) {
      List<String> key = keys.computeIfAbsent(row.number(0), table -> new ArrayList<>());
      if (!row.text(1).isEmpty()) {
        key.add(row.text(1));
      }
    }
    return keys;
  }

  /** It has no column lists, which would block the owner's ALTER TABLE. */
  String createSql() {
    return "CREATE PUBLICATION " + quoted() + " WITH (publish_via_partition_root = true)";
  }

  String completeSql() {
    return "ALTER PUBLICATION %s SET (publish = 'insert, update, delete, truncate', publish_via_partition_root = true)"
        .formatted(quoted());
  }

  String addSql(String relation) {
    return "ALTER PUBLICATION " + quoted() + " ADD TABLE ONLY " + relation;
  }

  String removeSql(String relation) {
    return "ALTER PUBLICATION " + quoted() + " DROP TABLE ONLY " + relation;
  }

  String dropSql() {
    return "DROP PUBLICATION " + quoted();
  }

  /** Runs DDL, which a source's session does not allow by default. */
  void change(String sql) {
    engine.transaction(
        () -> {
          engine.execute("SET TRANSACTION READ WRITE");
          return engine.execute(sql);
        });
  }

  /**
   * Makes every decoder forget which tables are published. Before the minor releases of May 2025,
   * one that decodes a writer which was open when its table was added goes on leaving the table
   * out. Any change to any publication ends that, so this makes one that leaves no trace.
   */
  void invalidateDecoderCaches() {
    boolean isNeeded =
        engine.exists(
            "CAST(current_setting('server_version_num') AS integer) AS version",
            "version % 10000 < CASE version / 10000 WHEN 14 THEN 18 WHEN 15 THEN 13 WHEN 16 THEN 9 WHEN 17 THEN 5 END"
                + " AND has_database_privilege(current_database(), 'CREATE')");
    if (isNeeded) {
      Publication passing =
          new Publication(
              engine, "lockstep_" + Long.toHexString(ThreadLocalRandom.current().nextLong()));
      change(passing.createSql() + "; " + passing.dropSql());
    }
  }

  private String quoted() {
    return engine.dialect().quote(name);
  }

  private String literal() {
    return engine.dialect().literal(name);
  }
}
