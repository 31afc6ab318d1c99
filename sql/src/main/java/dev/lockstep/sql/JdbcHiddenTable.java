package dev.lockstep.sql;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.HiddenTable;
import dev.lockstep.connector.Reading;
import dev.lockstep.merge.Equality;
import dev.lockstep.text.Errors;
import dev.lockstep.types.Column;
import java.util.List;

/**
 * A first load's table, beside the one that it becomes.
 *
 * @param owner the table that it becomes
 */
record JdbcHiddenTable(WritableCatalog catalog, String name, JdbcTable owner)
    implements HiddenTable {

  static LockstepException hiddenAddress() {
    return Errors.refused(
        "The column \"rowid\" hides the row numbers that this run needs. Rename it in a query, or"
            + " set key.");
  }

  @Override
  public String relation() {
    return catalog.relation(name);
  }

  @Override
  public boolean exists() {
    return catalog.exists(name);
  }

  @Override
  public void create(List<Column> columns) {
    owner.createLoad(columns);
  }

  @Override
  public long load(List<Column> into, Reading reading) {
    return catalog.engine().load(relation(), into, reading);
  }

  @Override
  public void publish(List<String> key) {
    owner.publishLoad(key);
  }

  @Override
  public long keepLastLoaded(List<Column> key) {
    JdbcEngine engine = catalog.engine();
    String address = String.join(", ", catalog.rowAddress(name, catalog.describe(relation())));
    if (address.isEmpty()) {
      throw hiddenAddress();
    }
    return engine.execute(
        """
        DELETE FROM %1$s WHERE (%2$s) IN (
          SELECT %2$s FROM (
            SELECT %2$s, row_number() OVER (PARTITION BY %3$s ORDER BY %4$s) AS _lockstep_copy
            FROM %1$s AS loaded) AS numbered
          WHERE _lockstep_copy > 1)"""
            .formatted(
                relation(),
                address,
                new Equality(engine.dialect()).partition("loaded", key),
                catalog.latestFirst()));
  }

  @Override
  public void drop() {
    owner.dropLoad();
  }
}
