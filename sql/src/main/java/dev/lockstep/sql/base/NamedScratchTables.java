package dev.lockstep.sql.base;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.jdbc.SchemaMetadata;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One session's scratch tables, in a database that has no temporary ones. Each gets a name of its
 * own, which says when and by which session it was made. The session drops them as it closes, and a
 * later one drops those that a killed process left. Not thread-safe.
 */
final class NamedScratchTables {
  private static final String PREFIX = "_lockstep_scratch_";
  private static final Pattern NAME = Pattern.compile(PREFIX + "(\\d{1,18})_([0-9a-z]+)_\\d+");

  private final BaseEngine engine;
  private final Map<String, String> current = new HashMap<>();
  private final List<String> replaced = new ArrayList<>();
  private @Nullable String session;
  private int created;

  NamedScratchTables(BaseEngine engine) {
    this.engine = engine;
  }

  /**
   * Creates a table and returns its quoted name.
   *
   * @param body the rest of the CREATE TABLE statement
   */
  String create(String name, String body) {
    String table =
        engine.relation(PREFIX + System.currentTimeMillis() + "_" + start() + "_" + ++created);
    String before = current.put(name, table);
    if (before != null) {
      replaced.add(before);
    }
    engine.executeDdl("CREATE TABLE " + table + " " + body);
    // A DROP would wait for the open transaction, which may have written to the table.
    if (!engine.hasUncommittedWork()) {
      dropReplaced();
    }
    return table;
  }

  boolean contains(String table) {
    return current.containsValue(table);
  }

  /** Drops abandoned tables the first time that it is called, and returns this session's id. */
  String start() {
    if (session == null) {
      session = engine.sessionId();
      for (SchemaMetadata.Relation table : engine.metadata().like(PREFIX + "%")) {
        Matcher parts = NAME.matcher(table.name());
        if (parts.matches()
            && engine.isAbandoned(
                parts.group(2), Instant.ofEpochMilli(Long.parseLong(parts.group(1))))) {
          dropAbandoned(engine.relation(table.name()));
        }
      }
    }
    return session;
  }

  private void dropAbandoned(String table) {
    try {
      engine.executeDdl("DROP TABLE IF EXISTS " + table);
    } catch (LockstepException ignored) {
      // Another run is dropping it too, or it belongs to another user, whose next run will.
    }
  }

  void dropAll() {
    replaced.addAll(current.values());
    current.clear();
    dropReplaced();
  }

  private void dropReplaced() {
    replaced.forEach(table -> engine.executeDdl("DROP TABLE IF EXISTS " + table));
    replaced.clear();
  }
}
