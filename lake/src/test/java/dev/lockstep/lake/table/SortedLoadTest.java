package dev.lockstep.lake.table;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.lake.table.Lake.Format;
import dev.lockstep.testing.InFullRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** First loads whose rows arrive in key order, so that their row groups are written only once. */
class SortedLoadTest {
  private static final String ROWS =
      """
      select i as id, if(i % 3 > 0, 'é' || i % 50, null) as "a name", (i % 7)::decimal(12, 4) as cost,
        date '2020-01-01' + (i % 9)::int as day, {'n': i % 5, 'tags': [i % 2, null]} as detail
      from range(500000) r(i)""";

  @TempDir Path dir;

  @ParameterizedTest
  @EnumSource
  @InFullRun(exceptCases = 1)
  void copiedRowGroupsMakeATableThatOthersReadAndThatTakesChanges(Format format)
      throws IOException {
    Lake lake = new Lake(format, dir);
    Path inbox = Files.createDirectories(dir.resolve("inbox/t"));
    lake.source().execute("copy (%s) to '%s'".formatted(ROWS, inbox.resolve("1.parquet")));
    Pipeline merge =
        Pipeline.to(lake.url())
            .from(inbox.getParent().toString())
            .tables("t")
            .option("key", "id")
            .option("strategy", "merge");
    if (format == Format.DELTA) {
      merge = merge.option("table_properties", "delta.columnMapping.mode=name");
    }

    sync(merge).counted(inserted(500_000));

    // A sort would have made files of equal size. Copied row groups end on one of DuckDB's vectors
    // of
    // 2,048 rows, however many cores wrote them.
    assertThat(
            lake.python(
                """
        expected = pq.read_table("%s")
        rows = %s
        assert rows.cast(expected.schema).sort_by("id").equals(expected)
        ids = sorted(pq.ParquetFile(file).read().column(0).to_pylist() for file in files())
        assert [id for some in ids for id in some] == list(range(500000))
        print(len({len(some) for some in ids}) > 1, len(ids[0]) %% 2048)
        """
                    .formatted(
                        inbox.resolve("1.parquet"),
                        format == Format.PARQUET ? "pq.read_table(files())" : "read()")))
        .containsExactly("True 0");

    lake.source()
        .execute(
            "copy (select * replace (99::decimal(12, 4) as cost) from (%s) where id %% 100000 = 7) to '%s'"
                .formatted(ROWS, inbox.resolve("2.parquet")));
    sync(merge).counted(updated(5));
    assertThat(merge.check().tables().get(0).verdict()).hasToString("PASS");
  }
}
