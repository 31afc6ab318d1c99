package dev.lockstep.lake.format;

import dev.lockstep.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Interprets the footer metadata in which Spark and Hive record their calendar and their types. */
record SparkFooterMetadata(Map<String, String> metadata, String createdBy) {
  static final String SCHEMA = "org.apache.spark.sql.parquet.row.metadata";

  private static final String VERSION = "org.apache.spark.version";

  private static final String UTC = "(Etc/)?(UTC|GMT|UCT|Universal|Zulu)|Z|(UTC|GMT)?[+-]00:?00";

  /**
   * Also checks the writer's name, because other programs copy Spark's metadata when they rewrite
   * its files.
   */
  boolean isSpark() {
    return createdBy.startsWith("parquet-mr")
        && (metadata.containsKey(SCHEMA) || metadata.containsKey(VERSION));
  }

  /**
   * Spark used the Julian calendar for old dates before 3.0 (before 3.1 for INT96), and still does
   * in legacy mode. It rebases timestamps in the writer's time zone, so Lockstep converts them only
   * if that zone was UTC.
   */
  Decoding.Rule calendar(boolean isDate, boolean isInt96) {
    String version = metadata.get(VERSION);
    if (version == null) {
      // These files do not record their calendar; Spark takes it from a session setting.
      boolean isHybrid = isSpark() || "false".equals(metadata.get("writer.date.proleptic"));
      return isHybrid ? Decoding.Rule.UNKNOWN_CALENDAR : Decoding.Rule.NONE;
    }
    boolean isLegacy =
        isInt96
            ? version.matches("([0-2]|3\\.0)\\..*")
                || metadata.containsKey("org.apache.spark.legacyINT96")
            : version.matches("[0-2]\\..*")
                || metadata.containsKey("org.apache.spark.legacyDateTime");
    if (!isLegacy) {
      return Decoding.Rule.NONE;
    }
    return isDate || metadata.getOrDefault("org.apache.spark.timeZone", "").matches(UTC)
        ? Decoding.Rule.JULIAN
        : Decoding.Rule.UNKNOWN_CALENDAR;
  }

  /**
   * Returns the decoding of each leaf column in order, or an empty list if Spark's schema has no
   * interval.
   */
  List<Decoding> intervals() {
    String schema = metadata.getOrDefault(SCHEMA, "");
    List<Decoding> leaves = new ArrayList<>();
    try {
      if (schema.contains("\"interval ")) {
        addLeaves(Json.parse(schema), leaves);
      }
      return leaves;
    } catch (IllegalArgumentException e) {
      return List.of();
    }
  }

  private static void addLeaves(Json nested, List<Decoding> leaves) {
    if (nested.has("fields")) {
      nested.objects("fields").forEach(field -> addLeaves(field, "type", leaves));
    }
    Stream.of("elementType", "keyType", "valueType", "sqlType")
        .filter(nested::has)
        .forEach(part -> addLeaves(nested, part, leaves));
  }

  private static void addLeaves(Json owner, String part, List<Decoding> leaves) {
    Optional<String> plain = owner.scalar(part);
    if (plain.isEmpty()) {
      owner.object(part).ifPresent(nested -> addLeaves(nested, leaves));
    } else if (plain.get().matches("interval (year|month).*")) {
      leaves.add(Decoding.Rule.MONTHS);
    } else {
      leaves.add(
          plain.get().startsWith("interval ") ? Decoding.Rule.MICROSECONDS : Decoding.Rule.NONE);
    }
  }
}
