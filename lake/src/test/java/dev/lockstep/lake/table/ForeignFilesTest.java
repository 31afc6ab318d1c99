package dev.lockstep.lake.table;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.TestDatabase;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Parquet files that other programs wrote, wherever Lockstep can meet them. */
class ForeignFilesTest {
  enum Place {
    INBOX,
    PARQUET,
    DELTA,
    ICEBERG
  }

  /**
   * Stores a date as Spark does with the legacy calendar, by the formula for a Julian day number.
   */
  private static final String JULIAN =
      """
      def julian(year, month, day):
          before_march = (14 - month) // 12
          y, m = year + 4800 - before_march, month + 12 * before_march - 3
          return day + (153 * m + 2) // 5 + 365 * y + y // 4 - 32083 - 2440588

      def noon(days):
          return (days * 24 + 12) * 3600 * 10**6

      def by_spark(rows, version="3.5.0", **notes):
          notes = {f"org.apache.spark.{name}": value for name, value in notes.items()}
          return rows.replace_schema_metadata({"org.apache.spark.version": version, **notes})
      """;

  @TempDir private Path dir;
  private Place place;
  private Lake lake;
  private TestDatabase copy;

  /** Makes a table of one file, from a script that sets {@code rows} and pyarrow's options. */
  private void given(Place where, String script, String options) {
    place = where;
    lake = new Lake(Lake.Format.valueOf(where == Place.INBOX ? "PARQUET" : where.name()), dir);
    copy = TestDatabase.duckdb(dir);
    String register =
        switch (where) {
          case INBOX, PARQUET -> "";
          case DELTA ->
              """
              from deltalake import Schema
              file = {"path": "a.parquet", "partitionValues": {}, "size": os.path.getsize(path)}
              commit(
                  protocol(reader=["timestampNtz"]),
                  metadata(json.loads(Schema.from_arrow(rows.schema).to_json())),
                  {"add": file | {"modificationTime": 0, "dataChange": True}})
              """;
          case ICEBERG -> "create(rows.schema).add_files([path])";
        };
    lake.python(
        """
        %s
        %s
        os.makedirs(folder)
        path = f"{folder}/a.parquet"
        pq.write_table(rows, path, %s)
        %s
        """
            .formatted(JULIAN, script, options, register));
  }

  private Path file() {
    return lake.folder().resolve("a.parquet");
  }

  private Pipeline read() {
    return Pipeline.to(copy.url())
        .from(place == Place.INBOX ? lake.root().toString() : lake.url())
        .tables("t");
  }

  /** Appends a changed footer, which hides the old one. */
  private void editFooter(Consumer<FileMetaData> edit) throws IOException {
    byte[] bytes = Files.readAllBytes(file());
    int length = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - 8);
    FileMetaData footer =
        Util.readFileMetaData(new ByteArrayInputStream(bytes, bytes.length - 8 - length, length));
    edit.accept(footer);
    ByteArrayOutputStream ending = new ByteArrayOutputStream();
    Util.writeFileMetaData(footer, ending);
    new DataOutputStream(ending).writeInt(Integer.reverseBytes(ending.size()));
    ending.write("PAR1".getBytes(US_ASCII));
    Files.write(file(), ending.toByteArray(), StandardOpenOption.APPEND);
  }

  private static ColumnMetaData chunk(FileMetaData footer, int column) {
    return footer.getRow_groups().get(0).getColumns().get(column).getMeta_data();
  }

  private void replaceBytes(String old, String other) {
    lake.python(
        """
        path = f"{folder}/a.parquet"
        content = open(path, "rb").read()
        open(path, "wb").write(content.replace(%s, %s, 1))
        """
            .formatted(old, other));
  }

  private static final String OLD_DATES =
      """
      days = [julian(1, 1, 1), julian(1500, 6, 1), julian(1582, 10, 4), 20000]
      rows = by_spark(pa.table({
          "id": [1, 2, 3, 4], "v": [0] * 4, "d": pa.array(days, pa.date32()),
          "ts": pa.array(map(noon, days), pa.timestamp("us", "UTC")),
          "s": pa.array([{"all": [day]} for day in days], pa.struct([("all", pa.list_(pa.date32()))]))
          }), legacyDateTime="", timeZone="UTC")
      """;

  @ParameterizedTest
  @EnumSource(names = {"INBOX", "PARQUET", "DELTA"})
  void datesInSparksLegacyCalendarAreReadAsSparkReadsThem(Place where) {
    given(where, OLD_DATES, "");
    sync(read()).counted(inserted(4));
    assertThat(copy.rows("select d, ts, s['all'][1] from t order by id"))
        .containsExactly(
            "0001-01-01|0001-01-01 12:00:00+00|0001-01-01",
            "1500-06-01|1500-06-01 12:00:00+00|1500-06-01",
            "1582-10-04|1582-10-04 12:00:00+00|1582-10-04",
            "2024-10-04|2024-10-04 12:00:00+00|2024-10-04");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "DELTA"})
  void aMergeKeepsTheOldDatesOfOtherRows(Place where) {
    given(where, OLD_DATES, "");
    sync(lake.given("select 4 as id, 1 as v")).counted(updated(1));
    assertThat(
            lake.python(
                """
                [file] = files()
                assert b"org.apache.spark.legacyDateTime" not in (pq.read_metadata(file).metadata or {})
                show(pq.read_table(file, columns=["d"]))
                """))
        .containsExactly("0001-01-01", "1500-06-01", "1582-10-04", "2024-10-04");
  }

  @Test
  void icebergsReadersIgnoreTheLegacyCalendarSoItsOldDatesAreRefused() {
    given(Place.ICEBERG, OLD_DATES + "rows = rows.select(['id', 'd']).slice(1)", "");
    sync(read().option("columns", "id", "d")).failed("a.parquet", "\"d\"", "legacy calendar");
    sync(read().option("where", "id = 4")).counted(inserted(1));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          '3.5.0', legacyINT96='', timeZone='UTC'    | 1500-06-01 12:00:00
          '3.5.0', legacyDateTime='', timeZone='UTC' | 1500-06-11 12:00:00
          '3.5.0', legacyINT96='', timeZone='CET'    |
          '3.0.1'                                    |
          """,
      quoteCharacter = '`')
  void int96HasItsOwnCalendarAndIsConvertedOnlyInUtc(String writer, String expected) {
    given(
        Place.INBOX,
        """
        times = pa.array([noon(julian(1500, 6, 1)), noon(20000)], pa.timestamp("us"))
        rows = by_spark(pa.table({"id": [1, 2], "ts": times}), %s)"""
            .formatted(writer),
        "use_deprecated_int96_timestamps=True");
    if (expected == null) {
      sync(read()).failed("a.parquet", "\"ts\"", "1900-01-01", "CORRECTED");
      sync(read().option("where", "id = 2")).counted(inserted(1));
    } else {
      sync(read()).counted(inserted(2));
      assertThat(copy.rows("select ts from t where id = 1")).containsExactly(expected);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"INBOX", "PARQUET", "DELTA"})
  void deprecatedStatisticsRuleNoRowOut(Place where) throws IOException {
    given(
        where,
        "rows = pa.table({'id': pa.array([Decimal(1), Decimal(2), Decimal(3)], pa.decimal128(4, 2))})",
        "");
    // As signed bytes, 200 (00 C8) sorts before 100 (00 64).
    editFooter(
        footer ->
            chunk(footer, 0)
                .setStatistics(
                    new Statistics().setMin(new byte[] {0, -56}).setMax(new byte[] {1, 44})));
    sync(read().option("where", "id < 2")).counted(inserted(1));
    if (where != Place.INBOX) {
      sync(lake.given("select 1::decimal(4, 2) as id")).counted(unchanged(1));
    }
  }

  @Test
  void decimalThatOnlyPrintsLikeTheTablesDoubleIsRefused() {
    given(Place.DELTA, "rows = pa.table({'id': [1, 2], 'x': [0.0, 0.0]})", "");
    lake.python(
        """
        x = pa.array([Decimal(10**22), Decimal(1152921504606847000)], pa.decimal128(30, 0))
        pq.write_table(pa.table({'id': [1, 2], 'x': x}), f"{folder}/a.parquet")
        """);

    sync(read()).failed("a.parquet", "\"x\"", "does not fit");
    sync(read().option("where", "id = 1")).counted(inserted(1));
  }

  @ParameterizedTest
  @EnumSource
  void nanIsFoundAlthoughTheStatisticsLeaveItOut(Place where) {
    given(where, "rows = pa.table({'id': [1, 2, 3], 'x': [1.0, float('nan'), 2.0]})", "");
    sync(read().option("where", "x < 5")).counted(inserted(2));
  }

  @ParameterizedTest
  @EnumSource
  void aPageThatFailsItsChecksumIsRefused(Place where) {
    given(
        where,
        "rows = pa.table({'id': range(3000), 'amount': range(10**6, 10**6 + 3000)})",
        "write_page_checksum=True, compression='none', use_dictionary=False, data_page_size=1");
    sync(read().option("destination_table", "intact")).counted(inserted(3000));
    replaceBytes("(10**6 + 2500).to_bytes(8, 'little')", "(10**6 + 2501).to_bytes(8, 'little')");
    sync(read()).failed("a.parquet", "\"amount\"", "checksum");
    sync(read().option("key", "id").option("cursor", "id")).failed("a.parquet", "checksum");
    if (where != Place.INBOX) {
      lake.assertRefused(lake.given("select 1 as id, 5 as amount"), "a.parquet", "checksum");
    }
  }

  @Test
  void aReadByCursorVerifiesOnlyTheFilesThatItTakesRowsFrom() {
    String checked = "write_page_checksum=True, compression='none', use_dictionary=False";
    given(Place.PARQUET, "rows = items((1, 'old'))", checked);
    lake.python("write('b.parquet', items((2, 'b')), " + checked + ")");
    Pipeline increment = read().option("key", "id").option("cursor", "id");
    sync(increment).counted(inserted(2));
    replaceBytes("b'\\0old'", "b'\\0odd'");
    lake.python("write('c.parquet', items((3, 'c')), " + checked + ")");
    assertThat(sync(increment).succeeded().result().inserted()).isEqualTo(1);
    assertThat(increment.check().tables().get(0).error()).contains("a.parquet", "checksum");
  }

  @ParameterizedTest
  @EnumSource
  void aColumnThatDuckDbFailsToDecodeIsNamed(Place where) {
    given(where, "rows = items((1, 'first'), (2, 'middle'), (3, 'zed'))", "compression='none'");
    replaceBytes("b'middle'", "b'midd\\xff\\xff'");
    sync(read()).failed("a.parquet", "\"name\"", "UTF-8");
    if (where != Place.INBOX) {
      lake.assertRefused(lake.givenItems("(2, 'b')"), "a.parquet", "\"name\"");
    }
  }

  @ParameterizedTest
  @EnumSource
  void anUnsupportedEncodingIsRefusedByColumn(Place where) {
    given(
        where,
        "rows = pa.table({'id': [1], 'n': [5]})",
        "use_dictionary=False, column_encoding={'n': 'BYTE_STREAM_SPLIT'}");
    sync(read()).failed("a.parquet", "\"n\"", "BYTE_STREAM_SPLIT");
    sync(read().option("exclude_columns", "n")).counted(inserted(1));
  }

  @Test
  void theOldLz4CodecIsRefusedByName() throws IOException {
    given(Place.INBOX, "rows = items((1, 'a'))", "");
    editFooter(footer -> chunk(footer, 1).setCodec(CompressionCodec.LZ4));
    sync(read()).failed("a.parquet", "\"name\"", "LZ4", "zstd");
  }

  @Test
  void aMapWithoutValuesIsRefusedByName() throws IOException {
    given(Place.INBOX, "rows = pa.table({'tags': [[1]]})", "store_schema=False");
    editFooter(
        footer ->
            footer.getSchema().get(1).setConverted_type(ConvertedType.MAP).unsetLogicalType());
    sync(read()).failed("a.parquet", "\"tags\"", "no values");
  }

  @Test
  void aValueThatDoesNotFitTheTablesTypeIsRefused() {
    given(Place.DELTA, "rows = pa.table({'id': [1], 'n': [1]})", "");
    lake.python("commit(add('b.parquet', pa.table({'id': [2], 'n': [1.5]})))");
    sync(read()).failed("b.parquet", "\"n\"", "DOUBLE", "BIGINT");
  }

  @ParameterizedTest
  @EnumSource(names = {"INBOX", "PARQUET"})
  void durationsAreIntervals(Place where) {
    given(
        where,
        """
        rows = pa.table({
            "s": pa.array([90], pa.duration("s")), "ms": pa.array([-90], pa.duration("ms")), "n": [90],
            "us": pa.array([[90]], pa.list_(pa.duration("us"))), "ns": pa.array([9000], pa.duration("ns")),
            "fine": pa.array([90], pa.duration("ns"))})""",
        "");
    sync(read()).failed("a.parquet", "\"fine\"", "below a microsecond");
    sync(read().option("exclude_columns", "fine")).counted(inserted(1));
    assertThat(copy.rows("select s, ms, n, us[1], ns from t"))
        .containsExactly("00:01:30|-00:00:00.09|90|00:00:00.00009|00:00:00.000009");
  }

  @Test
  void sparksIntervalsAreIntervals() {
    given(
        Place.INBOX,
        "rows = pa.table({'id': [1], 'wait': [90 * 10**6], 'age': pa.array([14], pa.int32())})",
        "");
    lake.python(
        """
        path = f"{folder}/a.parquet"
        rows = pq.read_table(path)
        types = {"id": "long", "wait": "interval day to second", "age": "interval year to month"}
        schema = {"type": "struct", "fields": [{"name": n, "type": t} for n, t in types.items()]}
        with pq.ParquetWriter(path, rows.schema, store_schema=False) as file:
            file.write(rows)
            file.add_key_value_metadata({"org.apache.spark.sql.parquet.row.metadata": json.dumps(schema)})
        """);
    sync(read()).counted(inserted(1));
    assertThat(copy.rows("from t")).containsExactly("1|00:01:30|1 year 2 months");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'x': pa.array([2**62], pa.timestamp('ms'))} | "x" is damaged
          {'x': [{'': 1}]}                             | "x" is a struct with a field that has no name
          {'id': [1], '': [2]}                         | column 2 has no name
          {}                                           | has no columns
          """)
  void whatDuckDbCannotRepresentIsRefusedByName(String columns, String words) {
    given(Place.INBOX, "rows = pa.table(" + columns + ")", "");
    sync(read()).failed("a.parquet", words);
  }

  @Test
  void arrowStillReadsAFolderWhoseColumnOfNullsGotAType() {
    given(Place.PARQUET, "rows = pa.table({'id': [1], 'v': [0], 'note': pa.nulls(1)})", "");
    lake.python("write('b.parquet', pa.table({'id': [2], 'v': [0], 'note': pa.nulls(1)}))");
    sync(lake.given("select 2 as id, 0 as v")).counted(unchanged(1));
    assertThat(file()).exists();

    sync(lake.given("select 2 as id, 1 as v")).counted(updated(1)).warned("\"note\"", "wider");
    lake.assertRows("1|0|None", "2|1|None");
  }
}
