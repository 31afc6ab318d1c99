package dev.lockstep.warehouse.clickhouse;

import static java.util.Map.entry;

import dev.lockstep.text.Sql;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The ClickHouse settings on which Lockstep relies. */
final class Settings {
  /** A table's settings by which its writes are on disk when they return. All are 0 by default. */
  static final List<String> DURABLE =
      List.of("fsync_after_insert", "fsync_part_directory", "min_rows_to_fsync_after_merge");

  /** The settings by which ClickHouse's SQL means what standard SQL does. All are 0 by default. */
  static final List<String> STANDARD_SQL =
      List.of(
          // The missing side of a join, and the min() of no rows, are NULL and not zero.
          "join_use_nulls",
          "aggregate_functions_null_for_empty",
          "prefer_column_name_to_alias",
          "asterisk_include_materialized_columns",
          "asterisk_include_alias_columns");

  /** What neither a default nor the user's profile may decide. */
  private static final Map<String, String> FIXED =
      Map.ofEntries(
          // An error is then the reply's status, and never a part of its rows.
          entry("wait_end_of_query", "1"),
          entry("send_progress_in_http_headers", "0"),
          entry("cancel_http_readonly_queries_on_client_close", "1"),
          entry("max_query_size", "268435456"),
          entry("max_ast_elements", "5000000"),
          entry("max_expanded_ast_elements", "5000000"),
          entry("date_time_output_format", "simple"),
          entry("cast_string_to_date_time_mode", "best_effort"),
          entry("precise_float_parsing", "1"),
          entry("output_format_json_quote_denormals", "1"),
          entry("output_format_json_escape_forward_slashes", "0"),
          // Otherwise the CAST of a bad text in a user's SQL would be NULL, and no error.
          entry("cast_keep_nullable", "0"),
          entry("transform_null_in", "0"),
          entry("use_variant_as_common_type", "0"),
          entry("data_type_default_nullable", "0"),
          entry("joined_subquery_requires_alias", "0"),
          entry("show_table_uuid_in_table_create_query_if_not_nil", "0"),
          entry("use_query_cache", "0"),
          // A write is complete when it returns, and stores each row as it is.
          entry("async_insert", "0"),
          entry("deduplicate_insert", "disable"),
          entry("insert_null_as_default", "0"),
          entry("mutations_sync", "2"),
          entry("lightweight_deletes_sync", "2"),
          // A first load is one INSERT, which by default may fill no more than 100 partitions.
          entry("max_partitions_per_insert_block", "0"),
          // A limit fails a query, and never cuts its result short.
          entry("limit", "0"),
          entry("offset", "0"),
          entry("read_overflow_mode", "throw"),
          entry("result_overflow_mode", "throw"),
          entry("timeout_overflow_mode", "throw"),
          entry("set_overflow_mode", "throw"),
          entry("join_overflow_mode", "throw"),
          entry("group_by_overflow_mode", "throw"),
          entry("distinct_overflow_mode", "throw"),
          entry("sort_overflow_mode", "throw"),
          entry("read_overflow_mode_leaf", "throw"),
          entry("timeout_overflow_mode_leaf", "throw"),
          entry("transfer_overflow_mode", "throw"),
          // The rows that a missing shard or a late replica leaves out would look deleted.
          entry("skip_unavailable_shards", "0"),
          entry("fallback_to_stale_replicas_for_distributed_queries", "0"),
          entry("select_sequential_consistency", "1"));

  private Settings() {}

  /** Returns the settings that every request has. */
  static Map<String, String> ofRequests() {
    Map<String, String> all = new TreeMap<>(FIXED);
    STANDARD_SQL.forEach(setting -> all.put(setting, "1"));
    return all;
  }

  /** Returns a list for a SETTINGS clause. */
  static String turnedOn(List<String> settings) {
    return Sql.list(settings, setting -> setting + " = 1");
  }
}
