package dev.lockstep.merge;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.lockstep.engine.Dialect;
import dev.lockstep.engine.Feature;
import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.RowAddress;
import dev.lockstep.pipeline.Option;
import dev.lockstep.text.Sql;
import dev.lockstep.text.UserSql;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import dev.lockstep.types.TableSchema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The stored rows that incoming rows are compared with.
 *
 * @param address the {@link RowAddress#parts} that together locate a row
 * @param tombstones the relation that holds the versions of deleted keys, if there is one
 * @param duplicatesShareAddress true if the address is a digest of the row, so that identical rows
 *     have the same address
 */
public record MergeTarget(
    String relation,
    TableSchema schema,
    List<String> address,
    @Nullable String tombstones,
    boolean duplicatesShareAddress) {

  /**
   * A table's rows, addressed as {@link dev.lockstep.connector.DestinationTable#rowAddress} says.
   */
  public MergeTarget(
      String relation, TableSchema schema, RowAddress address, @Nullable String tombstones) {
    this(relation, schema, address.parts(), tombstones, address.isDigest());
  }

  private static final String DERIVED_ADDRESS = "_lockstep_at";
  private static final String DERIVED_DIGEST = "target." + DERIVED_ADDRESS + 0;

  /** The column of the classified relation that holds a part of the stored row's address. */
  public static String addressColumn(int part) {
    return "_lockstep_row" + part;
  }

  /** Returns a target with no rows, for a table that does not exist yet. */
  public static MergeTarget empty(Dialect dialect, List<Column> columns) {
    String nothing =
        "(SELECT 0 AS %s0, %s FROM (SELECT 1 AS _lockstep_one) AS source WHERE 1 = 0)"
            .formatted(
                DERIVED_ADDRESS,
                Sql.list(
                    columns,
                    column -> column.type().cast("NULL") + " AS " + dialect.quote(column)));
    return new MergeTarget(
        nothing,
        new TableSchema(columns, List.of(), List.of(List.of()), Set.of(), 0),
        List.of(DERIVED_ADDRESS + 0),
        null,
        false);
  }

  /** Returns the rows as they will be once these columns have been added or widened. */
  public MergeTarget with(Dialect dialect, List<Column> changed) {
    Map<String, Column> columns = new LinkedHashMap<>();
    schema.columns().forEach(column -> columns.put(column.name(), column));
    Set<String> present = Set.copyOf(columns.keySet());
    changed.forEach(column -> columns.put(column.name(), column));
    return changed.isEmpty()
        ? this
        : derived(
            dialect,
            List.copyOf(columns.values()),
            column -> {
              String stored =
                  present.contains(column.name()) ? dialect.of("target", column) : "NULL";
              return changed.contains(column) ? column.type().cast(stored) : stored;
            },
            "1 = 1");
  }

  /** Returns this target without the rows whose addresses are in a relation. */
  MergeTarget without(Dialect dialect, String addresses) {
    if (duplicatesShareAddress) {
      return withoutSomeDuplicates(dialect, addresses);
    }
    return derived(
        dialect,
        schema.columns(),
        column -> dialect.of("target", column),
        "NOT EXISTS (SELECT 1 FROM %s AS source WHERE %s)"
            .formatted(
                dialect.has(Feature.HASH_JOIN)
                    ? addresses
                    : dialect.indexed(
                        "SELECT " + String.join(", ", addressColumns()) + " FROM " + addresses),
                isAddressed()));
  }

  /**
   * Identical rows share an address, so this removes one of them for each time the relation lists
   * that address.
   */
  private MergeTarget withoutSomeDuplicates(Dialect dialect, String addresses) {
    String left =
        """
        (SELECT target.* FROM (
          SELECT %1$s AS %2$s, row_number() OVER (PARTITION BY %1$s%7$s) AS _lockstep_twin, %3$s
          FROM %4$s AS target) AS target
        LEFT JOIN (SELECT %5$s, count(*) AS _lockstep_twins FROM %6$s GROUP BY %5$s) AS source
          ON source.%5$s = target.%2$s
        WHERE _lockstep_twin > coalesce(_lockstep_twins, 0))"""
            .formatted(
                address.get(0),
                DERIVED_ADDRESS + 0,
                Sql.list(schema.columns(), column -> dialect.of("target", column)),
                relation,
                addressColumn(0),
                addresses,
                dialect.arbitraryOrder());
    return new MergeTarget(left, schema, List.of(DERIVED_DIGEST), tombstones, true);
  }

  /**
   * Wraps the relation in a subquery. An engine's row id is not visible outside a subquery, so it
   * is selected under an alias.
   */
  private MergeTarget derived(
      Dialect dialect, List<Column> columns, Function<Column, String> value, String condition) {
    List<String> names =
        IntStream.range(0, address.size()).mapToObj(part -> DERIVED_ADDRESS + part).toList();
    String parts =
        IntStream.range(0, address.size())
            .mapToObj(part -> address.get(part) + " AS " + names.get(part))
            .collect(joining(", "));
    return new MergeTarget(
        "(SELECT %s, %s FROM %s AS target WHERE %s)"
            .formatted(
                parts,
                Sql.list(columns, column -> value.apply(column) + " AS " + dialect.quote(column)),
                relation,
                condition),
        new TableSchema(
            columns,
            schema.primaryKey(),
            schema.uniqueKeys(),
            // An index cannot be used for a column that is cast.
            schema.indexed().stream()
                .filter(
                    Columns.names(columns.stream().filter(schema.columns()::contains).toList())
                        ::contains)
                .collect(toSet()),
            schema.estimatedRows()),
        duplicatesShareAddress ? List.of(DERIVED_DIGEST) : names,
        tombstones,
        duplicatesShareAddress);
  }

  /** Whether a constraint keeps the stored rows unique in these columns. */
  boolean provesUnique(List<Column> key) {
    return schema.provesUnique(Columns.names(key));
  }

  public MergeTarget withoutTombstones() {
    return new MergeTarget(relation, schema, address, null, duplicatesShareAddress);
  }

  /**
   * Returns a condition that is true if the address columns of {@code source} and {@code target}
   * are equal.
   */
  public String sameAddress() {
    return Sql.all(Sql.each(addressColumns(), part -> "target." + part + " = source." + part));
  }

  public List<String> addressColumns() {
    return IntStream.range(0, address.size()).mapToObj(MergeTarget::addressColumn).toList();
  }

  /** How many rows the table holds, without closed versions and soft-deleted rows. */
  public long count(MergeEngine engine, MergeRules rules) {
    return engine.count(
        "SELECT count(*) FROM " + rows(engine.dialect(), rules, List.of()) + " AS target");
  }

  /**
   * Returns a condition that is true if {@code target} is the stored row whose address the
   * classified row {@code source} holds.
   */
  public String isAddressed() {
    return Sql.all(
        IntStream.range(0, address.size())
            .mapToObj(
                part ->
                    (duplicatesShareAddress ? "" : "target.")
                        + address.get(part)
                        + " = source."
                        + addressColumn(part))
            .toList());
  }

  /**
   * The rows that meet the conditions, with their addresses. Closed versions and soft-deleted rows
   * are left out. The conditions call the table {@code target}.
   */
  public String rows(Dialect dialect, MergeRules rules, List<String> conditions) {
    List<String> all = new ArrayList<>(conditions);
    if (rules.keepsHistory()) {
      all.add(rules.validity().isCurrent(dialect, schema.columns()));
    }
    rules
        .audit()
        .deletedAt(schema.columns())
        .ifPresent(column -> all.add(dialect.of("target", column) + " IS NULL"));
    return allRows(all);
  }

  /** Like {@link #rows}, but leaves no row out. */
  public String allRows(List<String> conditions) {
    StringBuilder list = new StringBuilder();
    for (int part = 0; part < address.size(); part++) {
      list.append(address.get(part)).append(" AS ").append(addressColumn(part)).append(", ");
    }
    return "(SELECT %starget.* FROM %s AS target WHERE %s)"
        .formatted(list, relation, Sql.all(conditions));
  }

  /**
   * Like {@link #rows}, for a join by address. It has one row for each address, with at least these
   * columns.
   */
  public String byAddress(
      Dialect dialect, MergeRules rules, List<String> conditions, List<Column> columns) {
    String rows = rows(dialect, rules, conditions);
    if (!duplicatesShareAddress) {
      return rows;
    }
    List<String> list = Sql.each(columns, dialect::quote);
    list.add(addressColumn(0));
    return dialect.indexed(
        "SELECT DISTINCT " + String.join(", ", list) + " FROM " + rows + " AS _lockstep_rows");
  }

  /** Like {@link #rows}, but also applies {@code incremental_predicates}. */
  String searched(Dialect dialect, MergeRules rules, List<String> conditions) {
    List<String> all = new ArrayList<>(conditions);
    for (String predicate : rules.options().list(Option.INCREMENTAL_PREDICATES)) {
      all.add(UserSql.parenthesize(UserSql.replace(predicate, "DBT_INTERNAL_DEST", "target")));
    }
    return rows(dialect, rules, all);
  }
}
