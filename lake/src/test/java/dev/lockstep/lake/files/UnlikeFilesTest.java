package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** New files that do not all have the same columns or types. */
final class UnlikeFilesTest extends Inbox {
  @Test
  void narrowerTypesAndColumnsOfNullJoinTheWiderOnes() throws Exception {
    writeParquet("t/1.parquet", "select 1::smallint id, 1.5::decimal(3,1) price");
    writeParquet("t/2.parquet", "select 5000000000 id, 0.125::decimal(4,3) price");

    sync(table("t")).counted(inserted(2));

    assertRows("select id, price from t", "1|1.500", "5000000000|0.125");
  }

  @Test
  void typesThatNoOneTypeHoldsAreRefused() throws Exception {
    writeParquet("t/1.parquet", "select 9007199254740993 amount");
    writeParquet("t/2.parquet", "select 0.5::double amount");

    sync(table("t")).failed("2.parquet", "amount", "DOUBLE", "BIGINT");

    assertNoTable();
  }

  @Test
  void withAVersionEachSetOfColumnsIsABatchAndNoValueIsErased() throws Exception {
    Path archive = inbox.resolveSibling("archive");
    Pipeline table =
        table("t").option("key", "id").option("version", "v").option("archive", archive.toString());
    writeParquet("t/1.parquet", "select 1 id, 1 v, 'new' status");
    writeParquet(
        "t/2.parquet",
        "from (values (1, 2, 'paid', 'web'), (2, 1, 'new', 'shop')) t(id, v, status, channel)");
    writeParquet("t/3.parquet", "select 3 id, 1 v, 'new' status");
    writeParquet("t/4.parquet", "select 2 id, 2 v, 'sent' status, true gift");

    sync(table).counted(inserted(3), updated(2));

    assertRows(
        "select id, status, channel, gift from t",
        "1|paid|web|NULL",
        "2|sent|shop|true",
        "3|new|NULL|NULL");
    assertThat(inbox.resolve("t")).isEmptyDirectory();
    assertThat(table.history(10)).hasSize(1);
  }

  @Test
  void unreadableFileOfALaterBatchStopsTheFirst() throws Exception {
    writeParquet("t/1.parquet", "select 1 id, 1 v");
    write("t/2.parquet", "PAR1");

    sync(table("t").option("key", "id").option("version", "v")).failed("2.parquet");

    assertNoTable();
  }

  @Test
  void largeFileIsComparedWhereItLies() throws Exception {
    Pipeline table = table("t").option("strategy", "replace").option("key", "id");
    writeParquet("t.parquet", "select i as id, 1 as n from range(10) r(i)");
    sync(table).counted(inserted(10));
    Files.delete(inbox.resolve("t.parquet"));
    writeParquet("t.parquet", "select i as id, (i % 2)::integer as n from range(2, 500002) r(i)");

    sync(table).counted(inserted(499_992), updated(4), unchanged(4), deleted(2));

    assertRows("select count(*), min(id), sum(n) from t", "500000|2|250000");
  }
}
