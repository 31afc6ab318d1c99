import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Properties;

/** Runs statements in a DuckDB file, or in memory if the file's name is empty. */
public final class DuckDbExecute {
  private DuckDbExecute() {}

  public static void main(String[] arguments) throws SQLException {
    String url = "jdbc:duckdb:" + arguments[0];
    Properties settings = new Properties();
    settings.setProperty("autoinstall_known_extensions", "false");
    try (Connection connection = DriverManager.getConnection(url, settings);
        Statement statement = connection.createStatement()) {
      statement.execute(arguments[1]);
    }
  }
}
