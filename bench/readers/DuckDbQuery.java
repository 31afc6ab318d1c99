import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;
import java.util.StringJoiner;

/**
 * Prints a query's rows, with "|" between the columns. It opens a DuckDB file read-only, or, if the
 * file's name is empty, a database in memory.
 */
public final class DuckDbQuery {
  private DuckDbQuery() {}

  public static void main(String[] arguments) throws SQLException {
    String url = "jdbc:duckdb:" + arguments[0];
    Properties settings = new Properties();
    settings.setProperty("duckdb.read_only", String.valueOf(!arguments[0].isEmpty()));
    settings.setProperty("autoinstall_known_extensions", "false");
    try (Connection connection = DriverManager.getConnection(url, settings);
        Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(arguments[1])) {
      int columns = rows.getMetaData().getColumnCount();
      while (rows.next()) {
        StringJoiner line = new StringJoiner("|");
        for (int column = 1; column <= columns; column++) {
          line.add(rows.getString(column));
        }
        System.out.println(line);
      }
    }
  }
}
