package dev.lockstep.state;

import dev.lockstep.Difference;
import dev.lockstep.text.Json;
import dev.lockstep.text.Words;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * A difference, as it is reported and as the history stores it.
 *
 * @param redactedKey identifies the row in everything that is sent or stored. It differs from
 *     {@code key} when that holds all the values of a row.
 */
public record DifferenceRecord(
    @Override Kind kind,
    @Override boolean pending,
    @Override boolean skipped,
    @Override Map<String, @Nullable String> key,
    @Override List<String> columns,
    Map<String, @Nullable String> redactedKey)
    implements Difference {
  /** A difference whose key may be shown anywhere. */
  public DifferenceRecord(
      Kind kind, boolean pending, Map<String, @Nullable String> key, List<String> columns) {
    this(kind, pending, false, key, columns, key);
  }

  static List<Difference> redact(List<Difference> differences) {
    return differences.stream()
        .map(DifferenceRecord.class::cast)
        .<Difference>map(
            row ->
                new DifferenceRecord(
                    row.kind,
                    row.pending,
                    row.skipped,
                    row.redactedKey,
                    row.columns,
                    row.redactedKey))
        .toList();
  }

  /** Returns the name of the count that includes this difference, such as "orphans". */
  public static String group(Difference difference) {
    if (difference.pending()) {
      return "pending";
    } else if (difference.skipped()) {
      return "skipped";
    }
    return switch (difference.kind()) {
      case ORPHAN -> "orphans";
      case MISSING -> "missing";
      case STALE -> "stale";
      case DUPLICATE -> "duplicates";
    };
  }

  /** Formats the key for a message, as in "id=42". */
  public static String describeKey(Difference difference) {
    StringJoiner parts = new StringJoiner(" ");
    difference.key().forEach((name, value) -> parts.add(name + "=" + Words.key(value)));
    return parts.toString();
  }

  /** Groups the differences by {@link #group}, as JSON. */
  public static Map<String, List<Json>> toJson(List<Difference> differences) {
    Map<String, List<Json>> groups = new LinkedHashMap<>();
    for (Difference difference : differences) {
      groups
          .computeIfAbsent(group(difference), name -> new ArrayList<>())
          .add(
              new Json()
                  .put("kind", difference.kind().name().toLowerCase(Locale.ROOT))
                  .put("key", difference.key())
                  .put("columns", difference.columns()));
    }
    return groups;
  }

  static List<Difference> fromJson(Json groups) {
    List<Difference> differences = new ArrayList<>();
    for (String group : groups.names()) {
      for (Json json : groups.objects(group)) {
        Json parts = json.object("key").orElseGet(Json::new);
        Map<String, @Nullable String> key = new LinkedHashMap<>();
        parts.names().forEach(name -> key.put(name, parts.textOrNull(name)));
        differences.add(
            new DifferenceRecord(
                Kind.valueOf(json.text("kind").toUpperCase(Locale.ROOT)),
                group.equals("pending"),
                group.equals("skipped"),
                Collections.unmodifiableMap(key),
                json.texts("columns"),
                key));
      }
    }
    return List.copyOf(differences);
  }
}
