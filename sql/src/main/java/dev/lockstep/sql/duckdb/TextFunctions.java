package dev.lockstep.sql.duckdb;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import org.duckdb.DuckDBFunctions;
import org.duckdb.DuckDBScalarFunctionBuilder;

/** Java functions from text to text that one database's SQL can call. Thread-safe. */
final class TextFunctions {
  private final Connection root;
  private final Map<String, String> names = new HashMap<>();

  TextFunctions(Connection root) {
    this.root = root;
  }

  /**
   * Registers the function if needed, and returns its SQL name. DuckDB cannot drop a function, so
   * each one is registered only once.
   */
  synchronized String name(String cacheKey, Function<String, String> function) throws SQLException {
    String name = names.get(cacheKey);
    if (name == null) {
      name = "lockstep_function_" + names.size();
      try (DuckDBScalarFunctionBuilder builder = DuckDBFunctions.scalarFunction()) {
        builder
            .withName(name)
            .withParameter(String.class)
            .withReturnType(String.class)
            .withNullInNullOut()
            .withFunction(function)
            .register(root);
      }
      names.put(cacheKey, name);
    }
    return name;
  }
}
