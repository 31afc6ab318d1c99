package dev.lockstep.connector;

import java.io.Serializable;
import java.util.List;

/**
 * Some of a source's rows, which another session can read, on another machine too.
 *
 * @param sql a relation or a query of them
 * @param objects the files in a store that the SQL knows by the names of local copies
 */
public record Part(String sql, List<Remote> objects) implements Serializable {
  /**
   * A file in a store.
   *
   * @param literal its copy, as the SQL spells it
   * @param stamp tells the version that is to be read
   */
  public record Remote(String literal, String url, String stamp) implements Serializable {}
}
