package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** The key of a text file is checked only after its rows are loaded, so each destination must. */
@ParameterizedClass
@ValueSource(strings = {"duckdb", "postgresql", "sqlite", "mariadb", "delta", "iceberg", "parquet"})
final class FirstFileKeyTest extends InboxFolder {
  @Test
  void nullOrRepeatedKeyLeavesNoTable() throws IOException {
    Pipeline merge = table("t").option("key", "id");
    for (Pipeline t : new Pipeline[] {merge, merge.option("strategy", "replace")}) {
      write("t.csv", "id,v\n1,a\n,b\n");
      sync(t).failed("\"id\" is NULL in the source");
      write("t.csv", "id,v\nx,a\n,b\n");
      sync(t).failed("\"id\" is NULL in the source");
      write("t.csv", "id,v\n1,a\n2,b\n1,c\n");
      sync(t).failed("not unique in the source", "id=1 (2 rows)");
    }
    assertThat(destination.tables())
        .noneMatch(name -> name.equals("t") || name.startsWith("_lockstep_load_"));

    write("t.csv", "id,v\n1,a\n2,b\n");
    sync(merge).counted(inserted(2));
  }
}
