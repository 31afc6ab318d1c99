package dev.lockstep.sql.h2;

import dev.lockstep.sql.base.BaseCatalog;

/** The current schema of an H2 database. */
final class H2Catalog extends BaseCatalog {
  H2Catalog(H2Engine engine) {
    super(engine);
  }

  @Override
  protected String hiddenSerialKey() {
    return "BIGINT INVISIBLE GENERATED ALWAYS AS IDENTITY PRIMARY KEY";
  }

  @Override
  protected boolean mayHaveTriggers(String table) {
    return engine()
        .exists(
            "information_schema.triggers",
            "event_object_schema = CURRENT_SCHEMA AND event_object_table = "
                + engine().dialect().literal(table));
  }

  @Override
  public String insertClause() {
    return "OVERRIDING SYSTEM VALUE";
  }

  @Override
  public void awaitDurable() {
    engine().execute("CHECKPOINT SYNC");
  }
}
