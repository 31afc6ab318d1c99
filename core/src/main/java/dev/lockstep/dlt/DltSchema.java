package dev.lockstep.dlt;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Destination;
import dev.lockstep.connector.DestinationTable;
import dev.lockstep.engine.Row;
import dev.lockstep.merge.ValidityColumns;
import dev.lockstep.state.CursorValue;
import dev.lockstep.text.Errors;
import dev.lockstep.text.IsoTime;
import dev.lockstep.text.Json;
import dev.lockstep.types.Kind;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The tables of a dlt dataset, as the newest version of each schema in {@code _dlt_version}
 * describes them. dlt's own tables are left out.
 *
 * @param tables by their names in the destination
 */
record DltSchema(Map<String, Table> tables) {
  static final String VERSIONS = "_dlt_version";
  static final DltSchema NONE = new DltSchema(Map.of());
  static final ValidityColumns DEFAULT_VALIDITY =
      new ValidityColumns("_dlt_valid_from", "_dlt_valid_to", null);

  /**
   * One table that dlt loads.
   *
   * @param schemaName with {@code versionHash}, what {@code _dlt_loads} records of a load
   * @param naming the convention that spelled its names, such as {@code snake_case}
   * @param hints the table's entry in the schema, with fields such as {@code write_disposition}
   */
  record Table(String name, String schemaName, String versionHash, String naming, Json hints) {
    /** The source table's own name. A child table has none. */
    Optional<String> resource() {
      return hints.scalar("resource");
    }

    /** The table from whose JSON a child table is unpacked. */
    Optional<String> parent() {
      return hints.scalar("parent");
    }

    /** Each column's hints, such as {@code data_type}, by its name in the destination. */
    Map<String, Json> columns() {
      return DltJson.children(hints, "columns");
    }

    /** The columns that have a flag set, such as {@code primary_key} or {@code incremental}. */
    List<String> columnsWith(String flag) {
      return columns().entrySet().stream()
          .filter(column -> column.getValue().has(flag) && column.getValue().flag(flag))
          .map(Map.Entry::getKey)
          .toList();
    }

    /** The columns that hold each version's period, if dlt's scd2 strategy loads the table. */
    Optional<ValidityColumns> validity() {
      List<String> from = columnsWith("x-valid-from");
      List<String> to = columnsWith("x-valid-to");
      if (from.isEmpty() || to.isEmpty()) {
        return Optional.empty();
      }
      CursorValue farEnd =
          DltJson.value(requireNonNull(columns().get(to.get(0))), "x-active-record-timestamp")
              .map(this::time)
              .orElse(null);
      return Optional.of(new ValidityColumns(from.get(0), to.get(0), farEnd));
    }

    /**
     * Parses a time as dlt does: a date means its midnight, and a time without a zone is in UTC.
     */
    private CursorValue time(String text) {
      IsoTime time =
          IsoTime.parse(text)
              .orElseThrow(
                  () ->
                      Errors.refused(
                          "dlt ends the current rows of \"%s\" at \"%s\", which is not a"
                              + " time in ISO 8601 format. Correct x-active-record-timestamp in"
                              + " %s.",
                          name, text, VERSIONS));
      return new CursorValue.Temporal(Kind.TIMESTAMPTZ, time.utc());
    }
  }

  /** Reads the schema. It has no tables unless dlt itself has written to the destination. */
  static DltSchema read(Destination destination) {
    DestinationTable versions = destination.table(VERSIONS);
    // If Lockstep has synced dlt's own tables here, this is a copy of a dataset and not dlt's.
    if (versions.schema().isEmpty() || versions.stateStore().state().isPresent()) {
      return NONE;
    }
    Map<String, Table> tables = new LinkedHashMap<>();
    for (Row version : newest(destination, versions.relation())) {
      try {
        Json schema = DltJson.parse(text(version, 2));
        String naming =
            schema
                .object("normalizers")
                .flatMap(all -> all.scalar("names"))
                .orElse(DltNames.SNAKE_CASE);
        DltJson.children(schema, "tables")
            .forEach(
                (name, hints) ->
                    tables.put(
                        name, new Table(name, text(version, 0), text(version, 1), naming, hints)));
      } catch (IllegalArgumentException | ClassCastException e) {
        throw Errors.refused(
            "dlt's schema \"%s\" cannot be read (%s), so its tables cannot be recognised. Restore its newest row in %s, or delete that row.",
            text(version, 0), String.valueOf(e.getMessage()), VERSIONS);
      }
    }
    tables.keySet().removeIf(name -> name.startsWith("_dlt"));
    return new DltSchema(tables);
  }

  /**
   * Returns the newest version of each schema, oldest first, so that the latest wins for a table
   * that several schemas describe.
   */
  private static List<Row> newest(Destination destination, String versions) {
    try {
      return destination
          .engine()
          .query(
              """
              SELECT schema_name, version_hash, versions.%2$s FROM %1$s AS versions
              WHERE inserted_at = (
                SELECT max(inserted_at) FROM %1$s AS others
                WHERE others.schema_name = versions.schema_name)
              ORDER BY inserted_at"""
                  .formatted(versions, destination.engine().dialect().quote("schema")));
    } catch (LockstepException e) {
      throw Errors.withDetail(e, "Lockstep reads " + VERSIONS + " to recognise dlt's tables.");
    }
  }

  private static String text(Row row, int column) {
    return requireNonNullElse(row.textOrNull(column), "");
  }

  Optional<Table> table(String storedName) {
    return Optional.ofNullable(tables.get(storedName));
  }

  /** The names of a table's child tables, and of theirs. */
  List<String> descendants(String parent) {
    Set<String> found = new LinkedHashSet<>(List.of(parent));
    // dlt lists a parent before its children.
    for (Table table : tables.values()) {
      if (table.parent().filter(found::contains).isPresent()) {
        found.add(table.name());
      }
    }
    return found.stream().skip(1).toList();
  }

  /** The table into which dlt loads a source's table. A resource may have chosen any name. */
  Optional<Table> tableFor(String source, DltNames names) {
    List<Table> loaded =
        tables.values().stream()
            .filter(table -> table.resource().filter(source::equals).isPresent())
            .toList();
    return loaded.size() == 1
        ? Optional.of(loaded.get(0))
        : names.spellings(source).stream().flatMap(name -> table(name).stream()).findFirst();
  }
}
