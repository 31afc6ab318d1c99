package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.fullRefresh;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;

import dev.lockstep.Pipeline;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.sql.SQLException;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** Files of changes, each of which loads once. */
final class FileLedgerTest extends Inbox {
  private static final FileTime LONG_AGO = FileTime.from(Instant.parse("2001-01-01T00:00:00Z"));

  @Test
  void lateFileWithAnOldModificationTimeLoadsOnce() throws IOException {
    write("t/2.csv", "id,note\n2,b\n");
    sync(keyed()).counted(inserted(1));

    Files.setLastModifiedTime(write("t/1.csv", "id,note\n1,a\n"), LONG_AGO);

    sync(keyed()).counted(inserted(1));
    sync(keyed()).counted();
    assertRows("select * from t", "1|a", "2|b");
  }

  @Test
  void fileRewrittenWithTheSameSizeAndTimeLoadsOnceMore() throws IOException {
    Files.setLastModifiedTime(write("t/1.csv", "id,note\n1,a\n"), LONG_AGO);
    sync(keyed()).counted(inserted(1));

    Files.setLastModifiedTime(write("t/1.csv", "id,note\n1,b\n"), LONG_AGO);

    sync(keyed()).counted(updated(1));
    sync(keyed()).counted();
    assertRows("select * from t", "1|b");
  }

  @Test
  void keylessAppendKeepsEqualRowsButRepeatsNoFile() throws IOException {
    Pipeline events = table("t").option("strategy", "append");
    Path first = write("t/1.csv", "note\na\na\n");
    sync(events).counted(inserted(2));
    sync(events).counted();

    Files.setLastModifiedTime(first, LONG_AGO);
    write("t/2.csv", "note\na\n");

    sync(events).counted(inserted(1));
    fullRefresh(events).failed("--full-refresh", "keyless");
    assertRows("select note from t", "a", "a", "a");
  }

  @Test
  void filesThatWereTakenAwayDeleteNothing() throws IOException {
    Path first = write("t/1.csv", "id,note\n1,a\n");
    write("t/2.csv", "id,note\n2,b\n");
    sync(keyed()).counted(inserted(2));
    Files.delete(first);

    sync(keyed()).counted();
    fullRefresh(keyed()).counted(unchanged(1));

    assertRows("select id from t", "1", "2");
  }

  @Test
  void droppedTableLoadsEveryFileAgain() throws IOException {
    write("t/1.csv", "id,note\n1,a\n");
    sync(keyed()).counted(inserted(1));
    destination.execute("drop table t");

    sync(keyed()).counted(inserted(1)).warned();
  }

  @Test
  void newestVersionWinsWhateverTheOrderOfFiles() throws IOException {
    Pipeline table = keyed().option("version", "v");
    write("t/1.csv", "id,v,note\n1,10,newest\n");
    write("t/2.csv", "id,v,note\n1,9,older\n");
    sync(table).counted(inserted(1), skipped(1));

    write("t/3.csv", "id,v,note\n1,2,late\n");

    sync(table).counted(skipped(1));
    assertRows("select * from t", "1|10|newest");
  }

  @Test
  void versionsStayNumbersAfterAHeaderOnlyFirstFile() throws IOException {
    Pipeline table = keyed().option("version", "v");
    write("t/1.csv", "id,v,note\n");
    sync(table).counted();
    write("t/2.csv", "id,v,note\n1,9,older\n");
    sync(table).counted(inserted(1));

    write("t/3.csv", "id,v,note\n1,10,newest\n");

    sync(table).counted(updated(1));
    assertRows("select * from t", "1|10|newest");
  }

  @Test
  void deletedKeyComesBackOnlyWithANewerVersion() throws IOException, SQLException {
    Pipeline table =
        keyed()
            .option("version", "v")
            .option("delete_when", "op = 'D'")
            .option("exclude_columns", "op");
    writeParquet("t/1.parquet", "select unnest([41, 42]) id, 1 v, 'I' op");
    sync(table).counted(inserted(2));

    writeParquet("t/2.parquet", "select 42 id, 5 v, 'D' op");
    sync(table).counted(skipped(1), deleted(1));
    writeParquet("t/3.parquet", "select 42 id, 3 v, 'U' op");
    sync(table).counted(skipped(1));
    assertRows("select * from t", "41|1");

    writeParquet("t/4.parquet", "select 42 id, 6 v, 'I' op");
    sync(table).counted(inserted(1));
    assertRows("select * from t", "41|1", "42|6");
  }

  private Pipeline keyed() {
    return table("t").option("key", "id");
  }

  @Test
  void codeWithLeadingZerosNeverOverwritesTheNumber() throws IOException {
    write("t/1.csv", "id,note\n7,seven\n");
    sync(keyed()).counted(inserted(1));
    write("t/2.csv", "id,note\n007,code\n");

    sync(keyed()).failed("\"id\"", "007");

    assertRows("select * from t", "7|seven");
  }

  @Test
  void equalSaleInAnotherFileArrivesButAGrownFileRepeatsNothing() throws IOException {
    Pipeline sales = table("t").option("strategy", "append").option("cursor", "sold");
    write("t/till1.csv", "sold,item\n2026-01-01,coffee\n");
    sync(sales).counted(inserted(1));
    write("t/till2.csv", "sold,item\n2026-01-01,coffee\n");
    sync(sales).counted(inserted(1));

    write("t/till1.csv", "sold,item\n2026-01-01,coffee\n2026-01-02,tea\n");
    sync(sales).succeeded();

    assertRows("select item from t", "coffee", "coffee", "tea");
  }

  @Test
  void scopedReplaceLeavesTheLedgerAndTheStrategy() throws IOException {
    Path first = write("t/1.csv", "id,note\n1,a\n2,b\n");
    sync(keyed()).counted(inserted(2));
    sync(keyed().option("strategy", "replace").option("scope", "id = 2")).succeeded();
    sync(keyed()).counted();

    Files.delete(first);
    write("t/2.csv", "id,note\n3,c\n");

    sync(keyed()).counted(inserted(1));
    assertRows("select id from t", "1", "2", "3");
  }

  @Test
  void partitionFoldersGiveCsvFilesTheirColumn() throws IOException {
    write("t/year=2025/p.csv", "id\n1\n");
    write("t/year=2026/p.csv", "id\n2\n");

    sync(keyed()).counted(inserted(2));

    assertRows("select * from t", "1|2025", "2|2026");
  }
}
