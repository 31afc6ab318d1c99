package dev.lockstep.sync;

import dev.lockstep.connector.Dialect;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.text.Errors;
import dev.lockstep.types.Column;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Columns;
import dev.lockstep.types.Kind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Which source columns are copied, and which destination column each goes to. */
final class ColumnMap {
  private final Map<String, Column> staged = new LinkedHashMap<>();
  private final Map<String, Column> stored = new LinkedHashMap<>();
  private final List<Column> copied = new ArrayList<>();
  private final List<Column> missing = new ArrayList<>();

  /** Refuses names that the destination could not tell apart. */
  ColumnMap(Job job, Options options, List<Column> source, List<Column> existing) {
    Dialect dialect = job.engine().dialect();
    Map<String, String> taken = new HashMap<>();
    for (Column column : selected(options, source)) {
      String name = dialect.storedName(column.name());
      if (name.isEmpty() || name.toLowerCase(Locale.ROOT).startsWith(TableSpec.RESERVED_PREFIX)) {
        throw Errors.refused(
            "The column name \"%s\" cannot be used. Rename it, or leave it out with"
                + " exclude_columns.",
            column.name());
      }
      Optional<Column> match = Columns.find(existing, name);
      if (match.isPresent() && match.get().is(Column.Trait.GENERATED)) {
        job.report().warn("The destination computes \"" + name + "\" itself, so it is not copied.");
        continue;
      }
      ColumnType type =
          match.map(Column::type).filter(column.type()::sameAs).isPresent()
                  && !column.type().engine().isEmpty()
              ? column.type()
              : dialect.landing(column.type());
      Column landing = new Column(match.map(Column::name).orElse(name), type);
      String other = taken.put(dialect.foldedName(landing.name()), column.name());
      if (other != null) {
        throw Errors.refused(
            "The source columns \"%s\" and \"%s\" collide: both would be \"%s\" in the destination."
                + " Rename one in a query, or leave one out with exclude_columns.",
            other, column.name(), landing.name());
      }
      copied.add(column);
      staged.put(column.name(), landing);
      stored.put(column.name(), match.orElse(landing));
      if (match.isEmpty()) {
        missing.add(landing);
        explainCreation(column, landing, job.report());
      }
      explainTimes(column, landing.type(), match.orElse(landing).type(), job.report());
    }
    if (copied.isEmpty()) {
      throw Errors.refused("No column is left to copy. Check columns and exclude_columns.");
    }
  }

  private static List<Column> selected(Options options, List<Column> source) {
    List<Column> chosen =
        options.has(Option.COLUMNS)
            ? Columns.named(source, options.list(Option.COLUMNS), Option.COLUMNS)
            : source;
    List<Column> excluded =
        Columns.named(source, options.list(Option.EXCLUDE_COLUMNS), Option.EXCLUDE_COLUMNS);
    return Columns.without(chosen, Columns.names(excluded));
  }

  private static void explainCreation(Column source, Column landing, Report report) {
    if (!landing.name().equals(source.name())) {
      report.warn(
          "The column \"%s\" is named \"%s\" in the destination, which takes no longer name."
              .formatted(source.name(), landing.name()));
    }
    if (landing.type().kind() == Kind.TEXT && source.type().kind() != Kind.TEXT) {
      report.warn(
          "The column \"%s\" is stored as text: the destination has no type that holds every %s."
              .formatted(source.name(), source.type()));
    }
  }

  private static void explainTimes(
      Column source, ColumnType landing, ColumnType stored, Report report) {
    Kind kind = source.type().kind();
    if ((kind.isMoment() || kind == Kind.TIME || kind == Kind.NESTED)
        && landing.kind() == kind
        && source.type().precision() > landing.precision()) {
      report.warn(
          "The column \"%s\" (%s) is cut to microseconds, the finest that the destination holds."
              .formatted(source.name(), source.type()));
    }
    if (kind.isMoment()
        && stored.kind().isMoment()
        && (kind == Kind.TIMESTAMPTZ) != (stored.kind() == Kind.TIMESTAMPTZ)) {
      report.warn(
          "The column \"%s\" has a time zone on one side only; the other is taken to be UTC."
              .formatted(source.name()));
    }
  }

  /** The source's columns that are copied. */
  List<Column> copied() {
    return copied;
  }

  List<Column> staged() {
    return List.copyOf(staged.values());
  }

  /** The columns that the destination does not have yet. */
  List<Column> missing() {
    return missing;
  }

  boolean copies(Column source) {
    return stored.containsKey(source.name());
  }

  /** The destination's columns for those of these source columns that are copied. */
  List<Column> stored(List<Column> source) {
    return source.stream()
        .map(column -> stored.get(column.name()))
        .filter(Objects::nonNull)
        .toList();
  }

  /** The source column that goes to a destination column. */
  Optional<Column> sourceOf(String storedName) {
    return copied.stream()
        .filter(column -> stored(List.of(column)).get(0).name().equals(storedName))
        .findFirst();
  }
}
