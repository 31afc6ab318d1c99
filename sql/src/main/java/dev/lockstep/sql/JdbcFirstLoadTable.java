package dev.lockstep.sql;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.FirstLoadTable;
import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.ReadRequest;
import dev.lockstep.merge.KeepLast;
import dev.lockstep.text.Errors;
import dev.lockstep.types.Column;
import java.util.List;

/**
 * The staging table that a first load fills, and that is then renamed to the destination table.
 *
 * @param owner the transaction that changes it
 */
record JdbcFirstLoadTable(WritableCatalog catalog, HiddenTables hidden, JdbcTransaction owner)
    implements FirstLoadTable {

  private static final String RENAMED = "_lockstep_renamed";

  static LockstepException rowIdIsShadowed() {
    return Errors.refused(
        "This run needs the database's row ids, but the table has columns with the same names. Rename \"rowid\" in a query.");
  }

  private String relation() {
    return catalog.relation(hidden.load());
  }

  @Override
  public void create(List<Column> columns) {
    owner.createLoad(columns);
  }

  @Override
  public long load(List<Column> into, ReadRequest request) {
    return catalog.engine().load(relation(), into, request);
  }

  @Override
  public void publish(List<String> key) {
    owner.publishLoad(key);
  }

  /** If a user column shadows the engine's row id, it is renamed while duplicates are deleted. */
  @Override
  public long keepLastLoaded(List<Column> key) {
    Column hiding = catalog.columnShadowingRowId(catalog.describe(relation())).orElse(null);
    if (hiding == null) {
      return deleteEarlierCopies(key);
    }
    rename(hiding.name(), RENAMED);
    long deleted =
        deleteEarlierCopies(
            key.stream()
                .map(
                    part ->
                        part.name().equals(hiding.name())
                            ? new Column(RENAMED, part.type(), part.traits())
                            : part)
                .toList());
    rename(RENAMED, hiding.name());
    return deleted;
  }

  private void rename(String column, String other) {
    Dialect dialect = catalog.engine().dialect();
    catalog
        .engine()
        .execute(
            "ALTER TABLE %s RENAME COLUMN %s TO %s"
                .formatted(relation(), dialect.quote(column), dialect.quote(other)));
  }

  private long deleteEarlierCopies(List<Column> key) {
    JdbcEngine engine = catalog.engine();
    List<Column> columns = catalog.describe(relation());
    String address = String.join(", ", catalog.rowAddress(hidden.load(), columns).parts());
    if (address.isEmpty()) {
      throw rowIdIsShadowed();
    }
    KeepLast copies = new KeepLast(engine.dialect(), relation(), key, catalog.latestFirst(columns));
    return engine.execute(
        "DELETE FROM %s WHERE (%s) IN (%s)"
            .formatted(relation(), address, copies.superseded(address)));
  }

  @Override
  public void drop() {
    owner.dropLoad();
  }
}
