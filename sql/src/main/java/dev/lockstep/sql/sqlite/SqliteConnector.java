package dev.lockstep.sql.sqlite;

import dev.lockstep.connector.Connector;
import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Source;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.pipeline.Endpoint;
import dev.lockstep.sql.JdbcSource;
import dev.lockstep.text.Errors;
import dev.lockstep.types.TableSchema;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** {@code sqlite:PATH}. */
public final class SqliteConnector implements Connector {
  @Override
  public List<String> schemes() {
    return List.of("sqlite");
  }

  @Override
  public String place(Endpoint endpoint) {
    return endpoint.realPath().toString();
  }

  @Override
  public Source openSource(Endpoint endpoint, Connectors run, @Nullable Engine destinationEngine) {
    Path file = endpoint.realPath();
    if (!Files.isRegularFile(file)) {
      throw Errors.refused("There is no SQLite file %s. Check the source's path.", file);
    }
    SqliteEngine engine = SqliteEngine.open(file);
    return new JdbcSource(new SqliteCatalog(engine), engine::close) {
      @Override
      protected SourceTable typed(String relation, TableSchema declared) {
        return new SqliteTypes(engine, relation).settle(declared);
      }
    };
  }
}
