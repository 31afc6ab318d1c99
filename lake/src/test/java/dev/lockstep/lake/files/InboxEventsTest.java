package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Checked.check;
import static dev.lockstep.testing.contract.Outcome.deleted;
import static dev.lockstep.testing.contract.Outcome.fullRefresh;
import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.repair;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.TableCheck;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each file loads once, whole and in order, whatever happens to it and to its table. */
final class InboxEventsTest extends DuckDbInbox {
  private static final String ROWS = "select id, v from t";

  private Pipeline keyed() {
    return table("t").option("key", "id");
  }

  private Pipeline keyless() {
    return table("t").option("strategy", "append");
  }

  private Pipeline archiving(Pipeline table) {
    return table.option("archive", inbox.resolveSibling("done").toString());
  }

  /** Writes rows such as "1,a" in the format that the name's ending stands for. */
  private Path save(String name, String... rows) throws IOException, SQLException {
    Path file = inbox.resolve("t/" + name);
    Function<String, Stream<String>> each =
        format -> Stream.of(rows).map(row -> format.formatted((Object[]) row.split(",")));
    String csv = each.apply("%s,%s\n").collect(joining("", "id,v\n", ""));
    Xlsx book = new Xlsx();
    return switch (name.substring(name.lastIndexOf('.'))) {
      case ".csv" -> write("t/" + name, csv);
      case ".gz" -> write("t/" + name, gzip(csv));
      case ".jsonl" ->
          write("t/" + name, each.apply("{\"id\":%s,\"v\":\"%s\"}\n").collect(joining()));
      case ".json" ->
          write(
              "t/" + name, each.apply("{\"id\":%s,\"v\":\"%s\"}").collect(joining(",", "[", "]")));
      case ".xlsx" ->
          write(
              "t/" + name,
              book.sheet(
                      "S",
                      Stream.concat(
                              Stream.of(book.texts("id", "v")),
                              Stream.of(rows)
                                  .map(
                                      row ->
                                          Xlsx.number(row.split(",")[0])
                                              + book.text(row.split(",")[1])))
                          .toArray(String[]::new))
                  .bytes());
      default -> {
        Files.deleteIfExists(file);
        yield writeParquet(
            "t/" + name,
            each.apply("(%s, '%s')").collect(joining(",", "from (values ", ") t(id, v)")));
      }
    };
  }

  private List<Path> archived() throws IOException {
    try (Stream<Path> files = Files.walk(inbox.resolveSibling("done"))) {
      return files.filter(Files::isRegularFile).sorted().toList();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {".csv", ".jsonl", ".xlsx", ".parquet"})
  void renamedFilesLoadNothingAndKeepTheirOrder(String ending) throws IOException, SQLException {
    Path first = save("a" + ending, "1,old", "2,b");
    sync(keyed()).counted(inserted(2));
    save("b" + ending, "1,new");
    sync(keyed()).counted(updated(1));

    Path moved = Files.createDirectory(first.resolveSibling("old")).resolve("z" + ending);
    Files.move(first, moved);
    sync(keyed()).counted().didNotWarn();
    fullRefresh(keyed()).counted(unchanged(2));
    destination.execute("drop table t");
    sync(keyed()).counted(inserted(2));

    assertRows(ROWS, "1|new", "2|b");
  }

  @Test
  void fileThatIsMovedByCopyingOrTakenAwayForAWhileLoadsNothing() throws IOException, SQLException {
    Path first = save("a.csv", "1,old");
    sync(keyed()).counted(inserted(1));
    save("b.csv", "1,new");
    sync(keyed()).counted(updated(1));

    Path copy = Files.copy(first, first.resolveSibling("c.csv"));
    Files.delete(first);
    sync(keyed()).counted().warned("c.csv", "a.csv", "renamed");
    Files.delete(copy);
    sync(keyed()).counted();
    save("c.csv", "1,old");
    sync(keyed()).counted();

    assertRows(ROWS, "1|new");
  }

  @Test
  void rotatedLogLoadsEachRowOnce() throws IOException, SQLException {
    Path log = save("app.csv", "1,a");
    sync(keyless()).counted(inserted(1));

    Files.move(Files.writeString(log, "2,b\n", APPEND), log.resolveSibling("app.1.csv"));
    save("app.csv", "3,c");
    sync(keyless()).counted(inserted(2));

    assertRows(ROWS, "1|a", "2|b", "3|c");
  }

  @Test
  void keylessFileCannotMoveToAnotherPartition() throws IOException, SQLException {
    Path file = save("day=1/a.csv", "1,a");
    sync(keyless()).counted(inserted(1));

    Files.move(file.getParent(), inbox.resolve("t/day=2"));

    sync(keyless()).failed("day=2/a.csv", "day=1/a.csv", "key");
  }

  @Test
  void resendAfterTheArchiveIsARevert() throws IOException, SQLException {
    Pipeline table = archiving(keyed());
    save("a.csv", "1,old");
    sync(table).counted(inserted(1));
    save("b.csv", "1,new");
    sync(table).counted(updated(1));

    save("a.csv", "1,old");
    sync(table).counted(updated(1));
    destination.execute("update t set v = 'edited'");
    repair(table).counted(updated(1));

    assertRows(ROWS, "1|old");
  }

  @Test
  void keylessResendAddsNothingButANewDeliveryAddsAll() throws IOException, SQLException {
    Pipeline table = archiving(keyless());
    save("a.csv", "1,a");
    sync(table).counted(inserted(1));

    save("a.csv", "1,a");
    sync(table).counted().warned("a.csv came again");
    save("a.csv", "1,a", "2,b");
    sync(table).counted(inserted(2));

    assertRows(ROWS, "1|a", "1|a", "2|b");
  }

  @Test
  void fileThatGrewBeforeItCouldBeArchivedAddsItsNewRows() throws IOException, SQLException {
    Path obstacle = Files.createFile(inbox.resolveSibling("done"));
    Path file = save("a.csv", "1,a");
    sync(archiving(keyless())).failed("committed");

    Files.delete(obstacle);
    Files.writeString(file, "2,b\n", APPEND);
    sync(archiving(keyless())).counted(inserted(1));

    assertRows(ROWS, "1|a", "2|b");
    assertThat(file).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {".csv", ".csv.gz", ".jsonl", ".json", ".xlsx", ".parquet"})
  void keylessFileMayGrowOrBeAllNewButNotLoseRows(String ending) throws IOException, SQLException {
    save("today" + ending, "1,a", "2,b", "3,c");
    sync(keyless()).counted(inserted(3));

    save("today" + ending, "1,a", "2,b");
    sync(keyless()).failed("today" + ending, "key", "changes: false", "archive");
    save("today" + ending, "1,a", "2,b", "3,c", "3,c");
    assertThat(sync(keyless()).succeeded().result().inserted()).isOne();
    save("today" + ending, "5,e");
    sync(keyless()).counted(inserted(1));

    assertRows(ROWS, "1|a", "2|b", "3|c", "3|c", "5|e");
  }

  @Test
  void keylessFileGrowsByARowThatAnotherFileHas() throws IOException {
    Path first = write("t/a.csv", "id,v\n1,a");
    write("t/b.csv", "id,v\n2,b\n");
    sync(keyless()).counted(inserted(2));

    Files.writeString(first, "\n2,b\n3,c", APPEND);
    sync(keyless()).counted(inserted(2));
    Files.writeString(first, "ut\n", APPEND);
    sync(keyless()).succeeded();

    assertRows(ROWS, "1|a", "2|b", "2|b", "3|cut");
    check(keyless()).passed().didNotWarn();
  }

  @ParameterizedTest
  @ValueSource(strings = {"strategy=merge", "where=id > 0"})
  void grownFileDoesNotUndoALaterOne(String option) throws IOException, SQLException {
    Pipeline table = keyed().option(option.split("=")[0], option.split("=")[1]);
    Path log = save("a.csv", "1,old", "2,old", "3,old");
    sync(table).counted(inserted(3));
    save("b.csv", "1,new", "2,new");
    sync(table).counted(updated(2));

    Files.writeString(log, "2,newest\n", APPEND);
    sync(table).counted(updated(1));
    destination.execute("delete from t");
    sync(table).succeeded();
    assertRows(ROWS, "1|new", "2|newest", "3|old");
    destination.execute("update t set v = 'edited' where id = 3");
    repair(table).succeeded();

    assertRows(ROWS, "1|new", "2|newest", "3|old");
  }

  @Test
  void unlikeFilesAreReadAgainBatchByBatch() throws IOException, SQLException {
    save("z.csv", "1,old", "2,b");
    sync(keyed()).counted(inserted(2));
    write("t/y.csv", "id,v,w\n1,newer,x\n");
    sync(keyed()).succeeded();
    write("t/x.jsonl", "{\"id\":1,\"v\":\"newest\",\"w\":\"y\"}\n");
    sync(keyed()).counted(updated(1));

    destination.execute("drop table t");
    sync(keyed()).succeeded();
    sync(keyed()).counted();

    assertRows("select * from t", "1|newest|y", "2|b|NULL");
  }

  @Test
  void oldFileIsNotReadAgainOverOneThatIsGone() throws IOException, SQLException {
    save("a.csv", "1,old");
    sync(keyed()).counted(inserted(1));
    Path later = save("b.csv", "1,new");
    sync(keyed()).counted(updated(1));

    Files.delete(later);
    fullRefresh(keyed()).failed("a.csv", "b.csv");

    assertRows(ROWS, "1|new");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void handEditsLoadNoFile(boolean hasKey) throws IOException, SQLException {
    Pipeline table = hasKey ? keyed() : keyless();
    save("a.csv", "1,a", "2,b", "3,c");
    sync(table).counted(inserted(3));

    destination.execute("update t set v = 'edited' where id = 1");
    sync(table).counted().didNotWarn();
    save("b.csv", hasKey ? "2,x" : "4,x");
    sync(table).succeeded();
    destination.execute("update t set v = 'edited' where v = 'x'");
    sync(table).counted().didNotWarn();

    assertThat(destination.rows(ROWS)).hasSize(hasKey ? 3 : 4);
    assertThat(check(table).result().verdict()).isEqualTo(TableCheck.Verdict.FAIL);
  }

  @Test
  void deletedRowLoadsNoFileButARollbackDoes() throws IOException, SQLException {
    save("a.csv", "1,a", "2,b", "3,c");
    sync(keyed()).counted(inserted(3));
    destination.execute("delete from t where id = 3");
    destination.execute("update t set v = 'edited' where id = 1");
    sync(keyed()).counted().didNotWarn();

    save("b.csv", "2,new");
    sync(keyed()).counted(updated(1));
    destination.execute("update t set v = 'b' where id = 2");
    sync(keyed()).succeeded().warned("rolled back");

    assertRows(ROWS, "1|a", "2|new", "3|c");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "key=id",
        "key=v",
        "key=v version=id",
        "key=id strategy=append",
        "strategy=append"
      })
  void correctedEncodingMendsTheRows(String options) throws IOException {
    Pipeline table = Deliveries.table(this, options);
    write("t/a.csv", "id,v\n1,Łódź\n2,Bern\n".getBytes(Charset.forName("windows-1250")));
    sync(table.option("encoding", "windows-1252")).counted(inserted(2));

    sync(table.option("encoding", "windows-1250")).succeeded();
    sync(table.option("encoding", "windows-1250")).counted().didNotWarn();

    assertRows(ROWS, "1|Łódź", "2|Bern");
    check(table.option("encoding", "windows-1250")).passed();
  }

  @Test
  void correctedDateFormatReadsTheFilesInTheirOrder() throws IOException {
    write("t/b.csv", "id,d\n1,03/04/2026\n2,01/02/2026\n");
    sync(keyed().option("date_format", "MM/dd/yyyy")).counted(inserted(2));
    write("t/a.csv", "id,d\n2,05/06/2026\n");
    sync(keyed().option("date_format", "MM/dd/yyyy")).counted(updated(1));

    sync(keyed().option("date_format", "dd/MM/yyyy")).counted(updated(2));

    assertRows("select * from t", "1|2026-04-03", "2|2026-06-05");
  }

  @Test
  void archivedFileIsCorrectedWhenItIsCopiedBack() throws IOException {
    Pipeline table = archiving(keyless());
    write("t/a.csv", "id,d\n1,03/04/2026\n");
    sync(table.option("date_format", "MM/dd/yyyy")).counted(inserted(1));
    Pipeline corrected = table.option("date_format", "dd/MM/yyyy");
    sync(corrected).counted().warned("copy the files back");

    Files.copy(archived().get(0), inbox.resolve("t/a.csv"));
    sync(corrected).counted(inserted(1), deleted(1));

    assertRows("select * from t", "1|2026-04-03");
  }

  @Test
  void correctionIsRefusedIfMisreadRowsCannotBeFound() throws IOException {
    write("t/a.csv", "id,d\n1,03/04/2026\n");
    Path gone = write("t/b.csv", "id,d\n2,05/06/2026\n");
    sync(keyless().option("date_format", "MM/dd/yyyy")).counted(inserted(2));

    Files.delete(gone);
    sync(keyless().option("date_format", "dd/MM/yyyy")).failed("a.csv", "reading options");

    assertRows("select * from t", "1|2026-03-04", "2|2026-05-06");
  }

  @Test
  void encodingForLaterFilesLeavesUtf8FilesAlone() throws IOException {
    write("t/a.csv", "id,v\n1,Café\n");
    sync(keyed()).counted(inserted(1));

    write("t/b.csv", "id,v\n2,Café\n".getBytes(Charset.forName("windows-1252")));
    sync(keyed().option("encoding", "windows-1252")).counted(inserted(1));

    assertRows(ROWS, "1|Café", "2|Café");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void fileThatIsOpenForWritingWaitsForTheNextRun() throws IOException, SQLException {
    Pipeline table = archiving(keyed());
    Path slow = save("b.csv", "9,z").resolveSibling("a.csv");
    try (OutputStream out = Files.newOutputStream(slow)) {
      out.write("id,v\n1,100\n2,2".getBytes(UTF_8));
      sync(table).counted(inserted(1)).warned("a.csv is still being written");
      out.write("00\n3,300\n".getBytes(UTF_8));
    }
    sync(table).counted(inserted(3));

    assertRows(ROWS, "1|100", "2|200", "3|300", "9|z");
    assertThat(archived()).hasSize(2);
  }
}
