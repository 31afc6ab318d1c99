package dev.lockstep.sql.postgres.capture;

import dev.lockstep.connector.capture.CapturedTable;
import dev.lockstep.engine.Row;
import dev.lockstep.sql.JdbcEngine;
import dev.lockstep.text.Digest;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.util.List;
import java.util.Optional;

/**
 * What the catalog says about a table, and about its partitions or the tables that inherit from it.
 *
 * @param members the table itself, and then the others
 * @param columns a digest of the columns, with their types and the labels of their enums
 */
record TableFacts(List<Member> members, String columns) {
  /**
   * One table of the tree.
   *
   * @param kind its {@code relkind}
   * @param storage changes when the table is truncated, rewritten or attached
   * @param identity the columns by which the log names its old rows: its replica identity
   */
  record Member(
      long oid,
      String kind,
      boolean isLogged,
      String storage,
      List<String> identity,
      boolean hasGeneratedIdentity) {}

  /** The condition for the index {@code i} that is the replica identity of the table {@code c}. */
  static final String IS_IDENTITY_INDEX =
      """
      i.indrelid = c.oid AND i.indisvalid AND i.indimmediate
        AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END""";

  /**
   * {@code pg_relation_filenode} gives the current file, whatever the snapshot. From version 18, a
   * published table cannot be updated if its FULL identity has a generated column.
   */
  private static final String QUERY =
      """
      WITH RECURSIVE tree (id, link, depth) AS (
        SELECT CAST(CAST(%s AS regclass) AS oid), '', 0
        UNION ALL
        SELECT inhrelid, CAST(pg_inherits.xmin AS text), depth + 1
        FROM pg_inherits JOIN tree ON inhparent = id)
      SELECT c.oid, c.relkind, c.relpersistence = 'p',
        concat(c.oid, '/', pg_relation_filenode(c.oid), '/', link), identity.names, identity.generated,
        CASE WHEN depth = 0 THEN (
          SELECT string_agg(concat_ws(' ', attnum, attname, atttypid, atttypmod, (
              SELECT string_agg(concat(e.oid, enumlabel), ' ' ORDER BY e.oid) FROM pg_enum e
              WHERE enumtypid IN (t.oid, t.typelem, t.typbasetype))), ',' ORDER BY attnum)
          FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
          WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped) END
      FROM tree JOIN pg_class c ON c.oid = id, LATERAL (
        SELECT coalesce(json_agg(attname) FILTER (WHERE attgenerated = ''), '[]') AS names,
          bool_or(attgenerated <> '' AND (c.relreplident <> 'f'
            OR CAST(current_setting('server_version_num') AS integer) >= 180000)) IS TRUE AS generated
        FROM pg_attribute
        WHERE attrelid = c.oid AND attnum > 0 AND NOT attisdropped AND (c.relreplident = 'f' OR EXISTS (
          SELECT FROM pg_index i
          WHERE %s AND attnum = ANY (i.indkey[0:i.indnkeyatts - 1])))) AS identity
      ORDER BY depth, c.oid""";

  /** Throws for a view or a foreign table, whose changes the database does not record. */
  static TableFacts of(JdbcEngine engine, String relation) {
    List<Row> rows =
        engine.query(QUERY.formatted(engine.dialect().literal(relation), IS_IDENTITY_INDEX));
    if (rows.isEmpty()) {
      throw Errors.retryable("The source table was replaced as the read began.");
    } else if (!List.of("r", "p").contains(rows.get(0).text(1))) {
      throw Errors.refused(
          "capture needs a table, and %s is a view or a foreign table. Capture the tables behind it, or use cursor.",
          relation);
    }
    return new TableFacts(
        rows.stream().map(TableFacts::member).toList(),
        Digest.of(String.valueOf(rows.get(0).textOrNull(6))));
  }

  private static Member member(Row row) {
    List<String> identity = Json.parseTexts(row.text(4)).stream().map(String::valueOf).toList();
    return new Member(row.number(0), row.text(1), row.flag(2), row.text(3), identity, row.flag(5));
  }

  long oid() {
    return members.get(0).oid();
  }

  boolean isPartitioned() {
    return members.get(0).kind().equals("p");
  }

  /** Returns a text that changes when rows change in a way that leaves no trace in each row. */
  String fingerprint() {
    return Digest.of(Sql.list(members, Member::storage) + columns);
  }

  /**
   * Says why the log cannot name the table's rows, if it cannot. Such a table must not be
   * published: without a replica identity, that would make its owner's updates and deletes fail.
   */
  Optional<String> obstacleToLogging(CapturedTable table) {
    List<String> key = Columns.names(table.key());
    if (key.isEmpty()) {
      return Optional.of("it has no key by which the log could name a row. Give it a primary key.");
    } else if (members.stream().anyMatch(member -> !member.isLogged || member.kind.equals("f"))) {
      return Optional.of("it is unlogged, or has an unlogged or foreign partition.");
    } else if (members.size() > 1 && !isPartitioned()) {
      return Optional.of("other tables inherit from it, and the log names their rows separately.");
    } else if (members.stream().anyMatch(Member::hasGeneratedIdentity)
        || table.key().stream().anyMatch(part -> part.is(Column.Trait.GENERATED))) {
      return Optional.of(
          "the log leaves out generated columns, and its key or its replica identity has one.");
    } else if (!members.stream().allMatch(member -> member.identity.containsAll(key))) {
      return Optional.of(
          "its key (%s) is not within its replica identity, by which the log names a row. Make that key its primary key, and not a deferrable one."
              .formatted(String.join(", ", key)));
    } else if (isPartitioned() && table.schema().primaryKey().isEmpty()) {
      return Optional.of(
          "it is partitioned and has no primary key, so a new partition would have no replica identity.");
    }
    return Optional.empty();
  }
}
