package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.Python;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class ParquetSourceTest extends Inbox {
  @Test
  void valuesAreExact() throws IOException, SQLException {
    writeParquet(
        "t.parquet",
        """
        select '007' code, '' blank, null::text absent, 18446744073709551615::ubigint id,
          '9999999999999999999999999999.9999999999'::decimal(38,10) amount,
          timestamp '2026-03-29 02:30:00.000001' stamped, timestamptz '2026-05-19 14:00:00+02' zoned
        """);

    sync(table("t")).counted(inserted(1));

    assertRows(
        "select * from t",
        "007||NULL|18446744073709551615|9999999999999999999999999999.9999999999"
            + "|2026-03-29 02:30:00.000001|2026-05-19 12:00:00+00");
    sync(table("t")).counted(unchanged(1));
  }

  @Test
  void int96IsReadAsMicrosecondsWithAWarning() {
    Python.delta()
        .run(
            """
            import pyarrow, pyarrow.parquet
            times = pyarrow.array([1_000_001_999], pyarrow.timestamp("ns"))
            pyarrow.parquet.write_table(
                pyarrow.table({"stamped": times}), file, use_deprecated_int96_timestamps=True)
            """,
            Map.of("file", inbox.resolve("t.parquet")));

    sync(table("t")).counted(inserted(1)).warned("stamped", "nanoseconds", "microseconds");

    assertRows("select stamped from t", "1970-01-01 00:00:01.000001");
  }

  @Test
  void columnsAreMatchedByName() throws IOException, SQLException {
    writeParquet("t/1.parquet", "select 1 a, 2 b");
    writeParquet("t/2.parquet", "select 4 b, 3 a");

    sync(table("t")).counted(inserted(2));

    assertRows("select a, b from t", "1|2", "3|4");
  }

  @Test
  void fileThatLacksAColumnIsRefused() throws IOException, SQLException {
    writeParquet("t/1.parquet", "select 1 id, 2 price");
    writeParquet("t/2.parquet", "select 3 id");

    sync(table("t")).failed("1.parquet", "2.parquet", "price");

    assertNoTable();
  }

  @Test
  void partitionFoldersGiveAColumnAsWritten() throws IOException, SQLException {
    writeParquet("t/shop=007/part.parquet", "select 1 id");
    writeParquet("t/shop=12/part.parquet", "select 2 id");

    sync(table("t")).counted(inserted(2));

    assertRows("select id, shop from t", "1|007", "2|12");
  }

  @Test
  void partitionFolderWithAnEscapedNameOfNullIsText() throws IOException, SQLException {
    writeParquet("t/shop=%4EULL/part.parquet", "select 1 id");
    writeParquet("t/shop=%5F_HIVE_DEFAULT_PARTITION__/part.parquet", "select 2 id");
    writeParquet("t/shop=NULL/part.parquet", "select 3 id");
    writeParquet("t/shop=__HIVE_DEFAULT_PARTITION__/part.parquet", "select 4 id");

    sync(table("t")).counted(inserted(4));

    assertRows(
        "select id, coalesce(shop, 'absent') from t",
        "1|NULL",
        "2|__HIVE_DEFAULT_PARTITION__",
        "3|absent",
        "4|absent");
  }

  @Test
  void partitionFoldersAreMatchedWithoutRegardToCase() throws IOException, SQLException {
    writeParquet("t/Shop(s)=North/part.parquet", "select 1 id");
    writeParquet("t/shop(s)=South/part.parquet", "select 2 id");

    sync(table("t")).counted(inserted(2));

    assertRows("select * from t", "1|North", "2|South");
  }

  @Test
  void partitionFolderThatStartsWithAnUnderscoreIsRead() throws IOException, SQLException {
    writeParquet("t/_day=1/part.parquet", "select 1 id");

    sync(table("t")).counted(inserted(1));

    assertRows("select id, _day from t", "1|1");
  }

  @Test
  void halfWrittenFileIsNamedAndTheWholeBatchArrivesLater() throws IOException, SQLException {
    Pipeline table = table("t").option("key", "id");
    writeParquet("t/1.parquet", "select 1 id");
    Path arriving = writeParquet("t/arriving.parquet", "select 2 id");
    byte[] whole = Files.readAllBytes(arriving);
    Files.write(arriving, Arrays.copyOf(whole, whole.length / 2));

    sync(table).failed("arriving.parquet");
    assertNoTable();

    Files.write(arriving, whole);
    sync(table).counted(inserted(2));
  }
}
