package dev.lockstep.warehouse;

import dev.lockstep.sql.base.ScratchNames;
import dev.lockstep.text.Sql;
import dev.lockstep.types.Column;
import java.util.List;

/** A catalog whose scratch tables are ordinary tables of its schema. Not thread-safe. */
public interface ScratchInSchema extends WarehouseCatalog {
  /**
   * Returns the clause of CREATE TABLE that makes a table expire. Without one, a run drops the
   * scratch tables that killed runs have left.
   */
  default String scratchExpiration() {
    return "";
  }

  @Override
  default String scratchRelation(String name) {
    return relation(name);
  }

  @Override
  default void createScratch(String name, List<Column> columns) {
    createScratchTable(
        name, " (" + Sql.list(columns, this::definition) + ")" + scratchExpiration());
  }

  @Override
  default void createScratch(String name, String query) {
    createScratchTable(name, scratchExpiration() + " AS " + query);
  }

  private void createScratchTable(String name, String body) {
    ensureSchema();
    engine().execute("CREATE TABLE " + relation(name) + body);
  }

  @Override
  default void dropScratch(List<String> names) {
    names.forEach(this::drop);
    if (scratchExpiration().isEmpty()) {
      tables().stream().filter(ScratchNames::isAbandoned).forEach(this::drop);
    }
  }
}
