package dev.lockstep.sql;

import dev.lockstep.types.Column;
import dev.lockstep.types.TableSchema;
import java.util.List;
import java.util.Optional;

/** The tables of one schema of a database. Not thread-safe. */
public interface Catalog {
  /**
   * A table or view that exists.
   *
   * @param isTable false for a view, or anything else that cannot be a destination
   */
  record Entry(String relation, TableSchema schema, boolean isTable) {}

  JdbcEngine engine();

  /** The schema's name, for messages. */
  String schema();

  /** The same database's other schema, or nothing if it can have none of that name. */
  Optional<Catalog> inSchema(String other);

  /** The ordinary tables, without views and partitions, in order. */
  List<String> tables();

  /** How SQL names a table of this schema, whether or not it exists. */
  String relation(String table);

  /** Looks a name up as the engine would a quoted one. */
  Optional<Entry> find(String table);

  /** The columns of a query in parentheses. */
  List<Column> describe(String query);

  /** Tells this database and schema from others. */
  String identity();
}
