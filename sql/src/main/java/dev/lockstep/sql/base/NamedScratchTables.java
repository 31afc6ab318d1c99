package dev.lockstep.sql.base;

import dev.lockstep.LockstepException;
import dev.lockstep.sql.jdbc.SchemaMetadata;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One session's scratch tables, in a database that has no temporary ones. Each gets a name of its
 * own, which says when and by which session it was made. The session drops them as it closes, and a
 * later one drops those that a killed process left. Not thread-safe.
 */
final class NamedScratchTables {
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
    String table = engine.relation(ScratchNames.start(start()) + "_" + ++created);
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
      for (SchemaMetadata.Relation table : engine.metadata().like(ScratchNames.PREFIX + "%")) {
        if (ScratchNames.isAbandoned(table.name(), engine::isAbandoned)) {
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
