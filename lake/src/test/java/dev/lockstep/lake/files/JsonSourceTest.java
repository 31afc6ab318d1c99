package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;

import dev.lockstep.Pipeline;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class JsonSourceTest extends DuckDbInbox {
  @Test
  void valuesAreExactAndStringsStayText() throws IOException {
    write(
        "t.jsonl",
        """
        {"id": 9007199254740993, "n": 0.1234567890123456789012345, "zip": "123", "day": "2026-03-04", "ok": true, "doc": {"a": [9007199254740993, 1.10]}, "note": ""}
        {"N": 1e2, "id": 2, "doc": [], "note": null, "late": "é\\n"}
        {}
        """);

    sync(table("t")).counted(inserted(3)).warnedOnly("\"zip\"", "stores them as text");

    assertTypes(
        "id BIGINT",
        "n DECIMAL(38,25)",
        "zip VARCHAR",
        "day DATE",
        "ok BOOLEAN",
        "doc JSON",
        "note VARCHAR",
        "late VARCHAR");
    assertRows(
        "select columns(*)::varchar from t",
        "9007199254740993|0.1234567890123456789012345|123|2026-03-04|true|{\"a\":[9007199254740993,1.10]}||NULL",
        "2|100.0000000000000000000000000|NULL|NULL|NULL|[]|NULL|é\n",
        "NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL");
    sync(table("t")).counted(unchanged(3));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      t.json | [{"id": 1}, {"id": 2}]
      t.json | {"id": 1} {"id": 2}
      t.json | {"orders": [{"id": 1}, {"id": 2}]}
      t.ndjson | \uFEFF[{"id": 1}, {"id": 2}]
      """)
  void rowsAreFoundInEachUsualShape(String name, String text) throws IOException {
    write(name, text);

    sync(table("t")).didNotWarn();

    assertRows("from t", "1", "2");
  }

  @Test
  void whatStandsBesideAWrappedArrayIsNotDroppedInSilence() throws IOException {
    write("t.json", "{\"page\": {\"of\": [1]}, \"data\": [{\"id\": 1}], \"next\": null}");
    write("u.json", "{\"id\": 7, \"lines\": [{\"id\": 1}]}");

    sync(table("t")).warnedOnly("t.json", "\"data\"", "page, next");
    sync(table("u")).failed("u.json", "one row", "\"lines\"", "key");
    sync(table("u").option("key", "id")).didNotWarn();

    assertRows("from t", "1");
    assertRows("select id, lines::varchar from u", "7|[{\"id\":1}]");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {"id": 1, "id": 2} | Duplicate field 'id'
      {"id": 1, "ID": 2} | "ID" twice
      {"id": {"a": 1, "a": 2}} | Duplicate field 'a'
      {"id": 1 | not valid JSON
      [{"id": 1}, | not valid JSON
      [[1, 2]] | must be an object
      {"": 1} | without a name
      {"id": "\\ud800"} | surrogate
      """)
  void damagedRowIsNamedByFileAndLine(String row, String cause) throws IOException {
    write("t.jsonl", "{\"id\": 0}\n" + row);

    sync(table("t")).failed("t.jsonl, line 2", cause);

    assertNoTable();
  }

  @Test
  void fieldThatAFileLacksIsNullAndAnEmptyFileIsRemembered() throws IOException {
    Pipeline table = table("t").option("key", "id");
    write("t/1.jsonl", "{\"id\": 1, \"a\": \"x\"}\n");
    write("t/2.json.gz", gzip("[{\"id\": 2, \"b\": \"y\"}]"));
    sync(table).counted(inserted(2));

    write("t/3.json", "[]");
    sync(table).counted().warned("3.json", "empty");
    sync(table).counted().didNotWarn();

    assertRows("from t", "1|x|NULL", "2|NULL|y");
  }

  @Test
  void decimalMarkLeavesRealNumbersAlone() throws IOException {
    write("t.jsonl", "{\"n\": 1.234}\n{\"n\": \"1.234\"}\n");

    sync(table("t").option("decimal_mark", ",")).succeeded();

    assertRows("from t", "1.234", "1234.000");
  }

  @Test
  void stringIsQuotedOnlyForAJsonColumn() throws IOException {
    Pipeline table = table("t").option("key", "id");
    write("t/1.jsonl", "{\"id\": 1, \"doc\": [1], \"mixed\": [1]}\n{\"id\": 2, \"mixed\": \"a\"}");
    sync(table).succeeded();
    write("t/2.jsonl", "{\"id\": 3, \"doc\": \"a\", \"mixed\": {}}");

    sync(table).succeeded();

    assertRows("select doc::varchar, mixed from t", "[1]|[1]", "NULL|a", "\"a\"|{}");
  }
}
