package dev.lockstep.sql;

import dev.lockstep.text.Errors;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.regex.Pattern;

/**
 * The oldest server version that supports Lockstep's SQL.
 *
 * @param name the version as users know it, such as "SQL Server 2012"
 */
public record MinimumVersion(String name, int major, int minor, int patch) {
  private static final Pattern NUMBER = Pattern.compile("\\d{1,9}");

  /**
   * Returns the connection if the server is new enough, and otherwise closes it and throws. This
   * sends no query, because drivers learn the version at login.
   */
  public Connection require(Connection connection, Object address) throws SQLException {
    String version = connection.getMetaData().getDatabaseProductVersion();
    int[] found =
        NUMBER
            .matcher(version)
            .results()
            .limit(3)
            .mapToInt(part -> Integer.parseInt(part.group()))
            .toArray();
    if (Arrays.compare(Arrays.copyOf(found, 3), new int[] {major, minor, patch}) < 0) {
      connection.close();
      throw Errors.refused(
          "%s runs version %s, and Lockstep needs %s or later. Upgrade the server, or sync from files that it exports.",
          address, version, name);
    }
    return connection;
  }
}
