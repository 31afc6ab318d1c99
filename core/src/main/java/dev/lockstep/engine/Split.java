package dev.lockstep.engine;

import java.io.Serializable;
import java.util.List;

/**
 * A split: some of a source's rows, which another session can read, even on another machine.
 *
 * @param sql a relation or a query for the rows
 * @param objects the files in an object store that the SQL refers to by the paths of local copies
 */
public record Split(String sql, List<RemoteFile> objects) implements Serializable {
  /**
   * A file in an object store.
   *
   * @param literal the path of the local copy, as it appears in the SQL
   * @param stamp identifies the version of the file to read
   */
  public record RemoteFile(String literal, String url, String stamp) implements Serializable {}
}
