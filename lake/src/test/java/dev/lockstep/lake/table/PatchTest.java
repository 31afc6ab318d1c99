package dev.lockstep.lake.table;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.lake.table.Lake.Format;
import dev.lockstep.testing.InFullRun;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Updates of files that are large enough to be rewritten in their places. */
class PatchTest {
  private static final String ROWS =
      """
      select i as id, 'note ' || md5(i::text) as note, 'kind ' || i % 3 as kind, (i * 0.25)::decimal(12, 2) as amount,
        i::double as weight, [i, null] as list, {'a': i, 'b': 'x'} as pair, i % 2 = 0 as flag
      from range(32000) r(i)""";

  @TempDir Path dir;

  /** Arrow reads every file, and the rows must be the source's, in key order. */
  private void assertEqualToSource(Lake lake) {
    lake.source().execute("copy (from t order by id) to '" + dir.resolve("expected.parquet") + "'");
    assertThat(
            lake.python(
                """
        parts = sorted((pq.read_table(file) for file in files()), key=lambda part: part["id"][0].as_py())
        expected = pq.read_table("%s")
        actual = pa.concat_tables(part.cast(expected.schema) for part in parts)
        print([name for name in expected.column_names if not actual[name].equals(expected[name])])
        print(actual["weight"].cast("string").equals(expected["weight"].cast("string")))
        """
                    .formatted(dir.resolve("expected.parquet"))))
        .containsExactly("[]", "True");
  }

  /** The codec of each column of the only file, for each row group. */
  private static List<String> codecs(Lake lake) {
    return lake.python(
        """
        [file] = files()
        footer = pq.read_metadata(file)
        for group in map(footer.row_group, range(footer.num_row_groups)):
            print(*(group.column(i).path_in_schema.split(".")[0] for i in range(group.num_columns) if group.column(i).compression == "SNAPPY"))
        """);
  }

  @Test
  void onlyTheColumnsThatChangeInARowGroupAreEncodedAgain() {
    Lake lake = new Lake(Format.PARQUET, dir);
    Pipeline merge = lake.given(ROWS);
    // Lockstep writes with Snappy, so the codec shows which chunks are the old ones.
    lake.source()
        .execute(
            "copy t to '"
                + Storage.withFolder(lake.folder().resolve("a.parquet"))
                + "' (compression gzip, row_group_size 12288)");
    lake.source()
        .execute(
            "update t set kind = null, weight = weight + 0.5 where id in (0, 12287)",
            "update t set weight = if(id = 0, '-0.0'::double, id) where kind is null",
            "update t set amount = 7, pair = {'a': null, 'b': 'y'} where id in (24576, 31999)");

    sync(merge).counted(updated(4), unchanged(31_996));

    assertThat(codecs(lake))
        .containsExactly("kind weight list pair pair", "", "amount list pair pair");
    assertEqualToSource(lake);
    assertThat(lake.parquetOnDisk()).hasSize(1);
  }

  @ParameterizedTest
  @EnumSource
  void doublesThatDuckDbPrintsAlikeAreToldApart(Format format) {
    Lake lake = new Lake(format, dir);
    Pipeline merge =
        lake.given("select id, if(id = 5, pow(2, 81), weight) weight from (" + ROWS + ")");
    sync(merge).counted(inserted(32_000));
    lake.source().execute("update t set weight = pow(2, 82) where id = 5");

    sync(merge).counted(updated(1), unchanged(31_999));

    sync(merge).counted(unchanged(32_000));
    lake.source().execute("update t set weight = pow(2, 807) where id = 5");
    sync(merge).counted(updated(1), unchanged(31_999));
    sync(merge).counted(unchanged(32_000));
  }

  @Test
  void fileOfAnotherWriterIsWrittenWhole() {
    Lake lake = new Lake(Format.PARQUET, dir);
    Pipeline merge = lake.given("select id, note, weight from (" + ROWS + ")");
    lake.source()
        .execute(
            "copy t to '" + dir.resolve("first.parquet") + "'",
            "update t set note = 'new' where id = 5");
    lake.python(
        "write('a.parquet', pq.read_table('%s'), compression='gzip')"
            .formatted(dir.resolve("first.parquet")));

    sync(merge).counted(updated(1), unchanged(31_999));

    assertThat(codecs(lake)).containsExactly("id note weight");
    assertEqualToSource(lake);
  }

  @ParameterizedTest
  @EnumSource
  @InFullRun(exceptCases = 2)
  void patchesDeletesAndNewColumnsInTurnKeepEveryValueInItsRow(Format format) {
    Lake lake = new Lake(format, dir);
    Pipeline replace = lake.given(ROWS).option("strategy", "replace");
    sync(replace).counted(inserted(32_000));
    if (format == Format.ICEBERG) {
      lake.python(
          "with table().transaction() as change: change.set_properties({'write.merge.mode': 'copy-on-write'})");
    }

    for (String change :
        List.of(
            "update t set note = repeat('ñ', id % 50), flag = null where hash(id) % 97 = 0",
            "update t set kind = 'other', list = [] where hash(id) % 89 = 0",
            "delete from t where id % 1000 = 1; update t set amount = null where id % 1000 = 2",
            "alter table t add column extra int; update t set extra = id where id % 7 = 0",
            "update t set extra = 1 where id % 1000 = 3")) {
      lake.source().execute(change);
      sync(replace).succeeded();
      assertEqualToSource(lake);
    }

    // The new values are found by the new statistics too.
    sync(replace).counted(unchanged(31_968));
    lake.compactAndExpire();
    assertThat(lake.parquetOnDisk()).containsExactlyInAnyOrderElementsOf(lake.files());
  }
}
