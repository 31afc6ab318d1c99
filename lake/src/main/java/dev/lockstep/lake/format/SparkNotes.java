package dev.lockstep.lake.format;

import dev.lockstep.text.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** What Spark and Hive note in a Parquet footer about their calendar and their types. */
record SparkNotes(Map<String, String> notes, String createdBy) {
  static final String SCHEMA = "org.apache.spark.sql.parquet.row.metadata";

  private static final String VERSION = "org.apache.spark.version";

  private static final String UTC = "(Etc/)?(UTC|GMT|UCT|Universal|Zulu)|Z|(UTC|GMT)?[+-]00:?00";

  /** Other programs copy Spark's notes when they write its files again. */
  boolean isSpark() {
    return createdBy.startsWith("parquet-mr")
        && (notes.containsKey(SCHEMA) || notes.containsKey(VERSION));
  }

  /**
   * Spark used the Julian calendar before 3.0, for INT96 before 3.1, and still does on request. It
   * converts a timestamp in the writer's time zone, so only one of UTC is converted here.
   */
  Decoding.Rule calendar(boolean isDate, boolean isInt96) {
    String version = notes.get(VERSION);
    if (version == null) {
      // Spark reads these files as a setting tells it to.
      boolean isHybrid = isSpark() || "false".equals(notes.get("writer.date.proleptic"));
      return isHybrid ? Decoding.Rule.UNKNOWN_CALENDAR : Decoding.Rule.NONE;
    }
    boolean isLegacy =
        isInt96
            ? version.matches("([0-2]|3\\.0)\\..*")
                || notes.containsKey("org.apache.spark.legacyINT96")
            : version.matches("[0-2]\\..*") || notes.containsKey("org.apache.spark.legacyDateTime");
    if (!isLegacy) {
      return Decoding.Rule.NONE;
    }
    return isDate || notes.getOrDefault("org.apache.spark.timeZone", "").matches(UTC)
        ? Decoding.Rule.JULIAN
        : Decoding.Rule.UNKNOWN_CALENDAR;
  }

  /** The decoding of each plain field, in order; none if Spark's schema has no interval. */
  List<Decoding> intervals() {
    String schema = notes.getOrDefault(SCHEMA, "");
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
