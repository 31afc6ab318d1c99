package dev.lockstep.lake.iceberg;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.lake.table.Lake;
import dev.lockstep.lake.table.Lake.Format;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IcebergMetricsTest {
  @TempDir Path dir;

  @Test
  void boundsAndCountsAreThoseOfTheRows() {
    Lake lake = new Lake(Format.ICEBERG, dir);
    sync(lake.given(
            """
        from (values
          (1, false, 0.1::float, 'nan'::double, -1.05, 'a\\b', date '1969-12-31', time '00:00:00.5',
           timestamptz '1969-12-31 23:59:59.999999+00', {'n': -3}, null::int,
           '7f000000-0000-0000-0000-000000000000'::uuid, 0.0::double),
          (2, true, 'inf', 1, 99.99, repeat('😀', 20), '2026-01-01', '23:00:00', '2026-01-01 00:00:00.000001+00', null, null,
           '80000000-0000-0000-0000-000000000000', 1e-320),
          (3, null, null, null, null, null, null, null, null, {'n': 4}, null, null, null)
        ) v(id, flag, f, nan, m, s, d, clock, tz, rec, nothing, uid, tiny)"""))
        .counted(inserted(3));

    assertThat(
            lake.python(
                """
        from pyiceberg.conversions import from_bytes
        file, schema = next(iter(table().scan().plan_files())).file, table().schema()
        for id in sorted(file.value_counts):
            bounds = [side.get(id) for side in (file.lower_bounds, file.upper_bounds)]
            bounds = [bound and from_bytes(schema.find_type(id), bound) for bound in bounds]
            bounds = [bound.hex()[:4] if type(bound) is bytes else bound for bound in bounds]
            print(schema.find_column_name(id), file.value_counts[id], file.null_value_counts[id],
                  file.nan_value_counts.get(id), *bounds)
        """))
        .containsExactlyInAnyOrder(
            "id 3 0 None 1 3",
            "flag 3 1 None False True",
            "f 3 1 None None None",
            "nan 3 1 None None None",
            "m 3 1 None -1.05 99.99",
            "s 3 1 None a\\b " + "😀".repeat(15) + "😁",
            "d 3 1 None -1 20454",
            "clock 3 1 None 500000 82800000000",
            "tz 3 1 None -1 1767225600000001",
            "rec.n 3 1 None -3 4",
            "nothing 3 3 None None None",
            "uid 3 1 None 7f00 8000",
            "tiny 3 1 0 -0.0 1e-320");
  }

  @Test
  void aScanForAnyValueFindsItsRow() {
    Lake lake = new Lake(Format.ICEBERG, dir);
    Pipeline merge =
        lake.given(
                """
        select i as id, (i / 10)::float as f, if(i = 2, 'nan'::double, i / 3) as x,
          repeat('é', i * 150) || 'z' as s, timestamp '2026-01-01' + to_microseconds(i) as ts,
          (i::hugeint * 10000000000000000000001)::decimal(38,2) as m, nullif(i, 1) as n
        from range(4) r(i)""")
            .option("partition_by", "id");
    sync(merge).counted(inserted(4));

    assertThat(
            lake.python(
                """
        from pyiceberg.expressions import EqualTo, IsNaN, IsNull
        target, found = table(), 0
        for row in read().to_pylist():
            for name, value in row.items():
                test = IsNull(name) if value is None else IsNaN(name) if value != value else EqualTo(name, value)
                assert target.scan(test).to_arrow()["id"].to_pylist() == [row["id"]], test
                found += 1
        print(found, len(list(target.scan("ts > '2026-01-01T00:00:00.000002'").plan_files())))
        """))
        .containsExactly("28 1");
  }
}
