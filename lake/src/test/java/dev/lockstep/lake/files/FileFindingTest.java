package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.SyncResult;
import dev.lockstep.testing.contract.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Which files make up a table. */
final class FileFindingTest extends Inbox {
  @Test
  void wildcardFindsFilesAndFoldersButNoMarkers() throws IOException, SQLException {
    write("products.csv", "id\n1\n");
    writeParquet("orders/1.parquet", "select 1 id");
    writeParquet("orders/2026/2.parquet", "select 2 id");
    for (String marker :
        List.of("_SUCCESS", ".1.parquet.crc", "~$orders.csv", "_temporary/3.parquet")) {
      write(marker, "not rows");
      write("orders/" + marker, "not rows");
    }

    List<SyncResult> results = table("*").sync().tables();

    assertThat(results).map(SyncResult::table).containsExactly("orders", "products");
    Outcome.of(results.get(0)).counted(inserted(2)).didNotWarn();
    Outcome.of(results.get(1)).counted(inserted(1)).didNotWarn();
  }

  @Test
  void namesWithGlobCharactersAndQuotesAreEachReadOnce() throws IOException, SQLException {
    List<String> names = List.of("a1", "a[1]", "a*", "a?", "it's \"a\"", "{a,b} 50%");
    for (int id = 0; id < names.size(); id++) {
      write("texts/" + names.get(id) + ".csv", "id\n" + id + "\n");
      writeParquet("columns/" + names.get(id) + ".parquet", "select " + id + " id");
    }

    for (String name : List.of("texts", "columns")) {
      sync(table(name)).counted(inserted(names.size()));
      assertRows("select id from " + name, "0", "1", "2", "3", "4", "5");
    }
  }

  @Test
  void sourceTableMayBeAGlobAndTheSourceOneFile() throws IOException {
    write("sales_1.csv", "id\n1\n");
    write("sales_2.csv", "id\n2\n");
    Path other = write("stock.csv", "id\n3\n");

    sync(table("sales").option("source_table", "sales_*.csv")).counted(inserted(2));
    sync(table("single").from(other.toString())).counted(inserted(1));

    assertRows("select id from sales", "1", "2");
    assertRows("select id from single", "3");
  }

  @Test
  void missingTableGetsTheNearestName() throws IOException {
    write("orders.csv", "id\n1\n");

    sync(table("ordrs")).failed("ordrs", "Did you mean \"orders\"?");
  }

  @Test
  void replaceFollowsExportsInDifferentFolders() throws IOException {
    Pipeline table = table("t").option("key", "id").option("strategy", "replace");
    Path monday = write("monday/t.csv", "id,note\n1,kept\n2,old\n3,gone\n").getParent();
    Path tuesday = write("tuesday/t.csv", "id,note\n1,kept\n2,new\n4,added\n").getParent();
    sync(table.from(monday.toString())).counted(inserted(3));

    sync(table.from(tuesday.toString())).counted(inserted(1), updated(1), unchanged(1), deleted(1));

    assertRows("select * from t", "1|kept", "2|new", "4|added");
  }

  @Test
  void emptiedFolderNeverEmptiesTheTable() throws IOException {
    Pipeline table = table("t").option("allow_shrink", "true");
    Path file = write("t/1.csv", "id\n1\n");
    sync(table).usedStrategy("replace");
    Files.delete(file);

    sync(table).failed("no file");

    assertRows("select id from t", "1");
  }
}
