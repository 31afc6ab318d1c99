package dev.lockstep.warehouse.clickhouse;

import dev.lockstep.engine.Row;
import dev.lockstep.text.Digest;
import dev.lockstep.warehouse.Commits;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The tables of one target's commits, as one look at the catalog shows them. Each is named {@code
 * _lockstep_ROLE_OWNER_SUFFIX}, where the owner is a digest of the target's name.
 *
 * <p>ClickHouse lists the names first and reads the tables afterwards, so a table that is renamed
 * during the look shows under neither name.
 */
final class CommitTables {
  /** What a table is for. The suffix of all but the first is the random id of an attempt. */
  enum Role {
    /** Holds the {@link StateRecord} of a finished commit. Its suffix is that commit's number. */
    STATE,
    /** Holds the record of an unfinished one, which counts once its copy has been swapped in. */
    NEXT,
    /** The target's copy, and after the swap the table that it replaced. */
    COPY,
    /** A copy that was renamed, so that it can no longer be swapped in. */
    STOPPED,
    /**
     * Anything else that an attempt needs. Its suffix ends in a further number. If it has a
     * comment, that names the table to which its rows go after the swap.
     */
    WORK;

    String prefix() {
      return "_lockstep_" + name().toLowerCase(Locale.ROOT) + "_";
    }
  }

  private static final Pattern NAME =
      Pattern.compile(
          "_lockstep_(state|next|copy|stopped|work)_\\p{XDigit}{16}_(\\p{XDigit}+)(?:_\\d+)?");

  /** A table that exists. */
  record Found(Role role, String suffix, String name, String uuid, String comment) {
    StateRecord record() {
      return StateRecord.parse(name, comment);
    }
  }

  private final List<Found> found = new ArrayList<>();
  private Optional<String> targetUuid = Optional.empty();

  CommitTables(ClickHouseCatalog catalog, String table) {
    String sql =
        "SELECT name, uuid, comment%s AND (name = %s OR match(name, '^_lockstep_[a-z]+_%s_'))"
            .formatted(
                catalog.fromSystem("tables"),
                catalog.engine().dialect().literal(table),
                Digest.of(table));
    for (Row row : catalog.engine().query(sql)) {
      Matcher name = NAME.matcher(row.text(0));
      if (row.text(0).equals(table)) {
        targetUuid = Optional.of(row.text(1));
      } else if (name.matches()) {
        Role role = Role.valueOf(name.group(1).toUpperCase(Locale.ROOT));
        found.add(new Found(role, name.group(2), row.text(0), row.text(1), row.text(2)));
      }
    }
  }

  static String name(Role role, String table, Object suffix) {
    return role.prefix() + Digest.of(table) + "_" + suffix;
  }

  /** Returns the targets that have a record, which may not count. */
  static List<String> targets(ClickHouseCatalog catalog) {
    return catalog
        .engine()
        .query(
            "SELECT name, comment%s AND match(name, '^_lockstep_(state|next)_[0-9a-f]{16}_')"
                .formatted(catalog.fromSystem("tables")))
        .stream()
        .map(row -> StateRecord.parse(row.text(0), row.text(1)).table())
        .distinct()
        .toList();
  }

  Optional<String> targetUuid() {
    return targetUuid;
  }

  List<Found> all(Role role) {
    return found.stream().filter(table -> table.role == role).toList();
  }

  /** Returns the ids of the attempts that have left a table. */
  List<String> attempts() {
    return found.stream()
        .filter(table -> table.role != Role.STATE)
        .map(Found::suffix)
        .distinct()
        .toList();
  }

  /** Whether there is nothing to finish or to drop. */
  boolean isTidy() {
    return found.size() <= 1 && attempts().isEmpty();
  }

  List<Found> of(String attempt) {
    return found.stream()
        .filter(table -> table.role != Role.STATE && table.suffix.equals(attempt))
        .toList();
  }

  Optional<Found> of(String attempt, Role... roles) {
    return of(attempt).stream().filter(table -> List.of(roles).contains(table.role)).findFirst();
  }

  /** Returns the record of an attempt whose copy has taken the target's place. */
  Optional<Found> swapped(String attempt) {
    return of(attempt, Role.NEXT)
        .filter(
            next -> {
              StateRecord record = next.record();
              return record.movesTable()
                  && (targetUuid.equals(Optional.of(record.uuid()))
                      || of(attempt, Role.COPY, Role.STOPPED)
                          .filter(copy -> !copy.uuid.equals(record.uuid()))
                          .isPresent());
            });
  }

  /** Returns the table with the newest record that counts. */
  Optional<Found> newest() {
    return Stream.concat(
            all(Role.STATE).stream(), attempts().stream().flatMap(id -> swapped(id).stream()))
        .max(Comparator.comparingLong(table -> table.record().number()));
  }

  long number() {
    return newest().map(table -> table.record().number()).orElse(0L);
  }

  Optional<Commits.Head> head() {
    return newest().flatMap(table -> table.record().head());
  }

  /** Returns the id of the table that has a UUID. */
  String tableId(String uuid) {
    return newest()
        .map(Found::record)
        .filter(record -> record.uuid().equals(uuid))
        .map(StateRecord::tableId)
        .orElse(uuid);
  }
}
