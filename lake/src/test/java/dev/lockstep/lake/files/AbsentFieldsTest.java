package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.contract.Outcome;
import dev.lockstep.text.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a JSON change record means by leaving a field out, however the records are batched. */
final class AbsentFieldsTest extends DuckDbInbox {
  private static final String STORED = "{'id':1,'a':'x','b':'y'}¶{'id':2,'a':'p','b':'q'} then ";
  private static final int TABLES = Integer.getInteger("lockstep.tables", 2);

  private Outcome deliver(String options, String files) throws IOException {
    return Deliveries.run(this, options, files.replace('\'', '"'));
  }

  @ParameterizedTest
  @ValueSource(strings = {"{'id':1,'a':'new'}¶{'id':2,'a':'p','b':null}", "{'id':1,'a':'new'}"})
  void recordThatWouldEraseAValueIsRefused(String records) throws IOException {
    deliver("key=id", STORED + records).failed("2.jsonl", "\"b\"", "id=1", "absent_fields");

    assertRows("from t", "1|x|y", "2|p|q");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ⇒ ",
      quoteCharacter = '`',
      textBlock =
          """
      absent_fields=keep ⇒ {'id':1,'a':'new'}¶{'id':2,'b':null} ⇒ 1|new|y & 2|p|NULL
      absent_fields=clear ⇒ {'id':1,'a':'new'}¶{'id':2,'b':null} ⇒ 1|new|NULL & 2|NULL|NULL
      absent_fields=keep ⇒ {'id':1,'a':'new'} ⇒ 1|new|y & 2|p|q
      absent_fields=clear ⇒ {'id':1,'a':'new'} ⇒ 1|new|NULL & 2|p|q
      strategy=merge ⇒ {'id':3,'a':'new'} then {'id':3,'a':'newer'} ⇒ 1|x|y & 2|p|q & 3|newer|NULL
      merge_exclude_columns=b ⇒ {'id':1,'a':'new'} ⇒ 1|new|y & 2|p|q
      delete_when=a='gone' ⇒ {'id':1,'a':'gone'} ⇒ 2|p|q
      """)
  void loads(String option, String records, String rows) throws IOException {
    deliver("key=id " + option, STORED + records).succeeded();

    assertRows("from t", rows.split(" & "));
  }

  @Test
  void columnThatIsNoLongerCopiedIsNotCleared() throws IOException {
    String options = "key=id naming=snake_case absent_fields=clear";
    deliver(options, "{'id':1,'a':'x','lastName':'y'}").succeeded();
    Files.delete(inbox.resolve("t/1.jsonl"));
    write("t/2.jsonl", "{\"id\":1,\"a\":\"new\"}");

    sync(Deliveries.table(this, options + " exclude_columns=lastName")).succeeded();

    assertRows("from t", "1|new|y");
  }

  @Test
  void rejectedPatchGivesNoValueToANewerOne() throws IOException {
    deliver(
            "key=id version=v absent_fields=keep on_bad_value=quarantine",
            "{'id':1,'v':1,'n':5,'a':'x'} then {'id':1,'v':2,'n':'bad'}¶{'id':1,'v':3,'a':'y'}")
        .warned("bad");

    assertRows("from t", "1|3|5|y");
  }

  @ParameterizedTest
  @ValueSource(strings = {"keep", "clear"})
  void randomRecordsGiveOneTableHoweverTheyAreCut(String meaning) throws IOException {
    Random random = new Random(Long.getLong("lockstep.seed", 3));
    for (int table = 0; table < TABLES; table++) {
      Map<Integer, Map<String, Integer>> rows = new HashMap<>();
      List<String> batch = new ArrayList<>();
      for (int version = 0; version <= 20; version++) {
        batch.add(change(random, version, meaning, rows));
        if (version == 20 || random.nextInt(5) == 0) {
          Collections.shuffle(batch, random);
          write("t%s/%s.jsonl".formatted(table, version), String.join("\n", batch));
          batch.clear();
          sync(table("t" + table)
                  .option("key", "id")
                  .option("version", "v")
                  .option("delete_when", "gone")
                  .option("absent_fields", meaning))
              .succeeded();
        }
      }

      assertThat(destination.rows("select id, a, b from t" + table))
          .containsExactlyInAnyOrderElementsOf(
              rows.values().stream()
                  .map(row -> row.get("id") + "|" + row.get("a") + "|" + row.get("b"))
                  .map(row -> row.replace("null", "NULL"))
                  .toList());
    }
  }

  /** Makes a record, and applies it to the rows. The first has every field. */
  private static String change(
      Random random, int version, String meaning, Map<Integer, Map<String, Integer>> rows) {
    int id = random.nextInt(3);
    Json record = new Json().put("id", id).put("v", version);
    if (version > 0 && random.nextInt(6) == 0) {
      rows.remove(id);
      return record.put("gone", true).toString();
    }
    Map<String, Integer> row = rows.computeIfAbsent(id, first -> new HashMap<>(Map.of("id", id)));
    for (String field : List.of("a", "b")) {
      if (version == 0 || random.nextBoolean()) {
        row.put(field, random.nextInt(4) == 0 ? null : random.nextInt(100));
        record.put(field, row.get(field));
      } else if (meaning.equals("clear")) {
        row.remove(field);
      }
    }
    return record.put("gone", false).toString();
  }
}
