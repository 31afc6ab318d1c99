package dev.lockstep.sql;

import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.Scenario;

/** Makes a destination look as dlt leaves it. */
interface DltScenario extends Scenario {
  /** The id of dlt's last load. */
  String LOAD = "1747000002.5";

  /**
   * Adds dlt's own tables. An older version of the schema knows no table.
   *
   * @param tables the fields of the schema's {@code tables}, in JSON with single quotes
   */
  default void givenDltSchema(String tables) {
    TestDatabase dataset = destination();
    String time = dataset.zonedTimeType();
    dataset.execute(
        "create table _dlt_version (inserted_at %s not null, schema_name text not null, version_hash text not null, \"schema\" text not null)"
            .formatted(time),
        "insert into _dlt_version values ('2025-05-02', 'erp', 'new', '{\"tables\": {%s}}'), ('2025-05-01', 'erp', 'old', '{\"tables\": {}}')"
            .formatted(tables.replace('\'', '"')),
        "create table _dlt_loads (load_id varchar(64) not null, schema_name text, status bigint not null, inserted_at %s not null, schema_version_hash text)"
            .formatted(time),
        "insert into _dlt_loads values ('%s', 'erp', 0, '2025-05-02', 'new')".formatted(LOAD));
  }

  /** The type that dlt gives to JSON. */
  default String jsonType() {
    return destination().url().startsWith("postgres") ? "jsonb" : "json";
  }
}
