package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.contract.Outcome;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an export puts below its rows is skipped, and a row that may be data is never lost. */
final class FooterTest extends DuckDbInbox {
  private Outcome load(String lines) throws IOException {
    return load(lines, table("t"));
  }

  private Outcome load(String lines, Pipeline table) throws IOException {
    write("t.csv", lines.replace('¶', '\n') + "\n");
    return sync(table);
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ⇒ ",
      quoteCharacter = '`',
      textBlock =
          """
      id,n¶1,5¶2,¶Page 1 of 1, ⇒ line 4 ⇒ 1|5 & 2|NULL
      id,n¶1,5¶2,6¶TRAILER,2 ⇒ line 4 ⇒ 1|5 & 2|6
      id;n¶1;5¶2;6¶Total;11¶Source: ERP; ⇒ line 5 ⇒ 1|5 & 2|6
      name,n¶Ann,"5,5"¶Bo,"6,0"¶Total,"11,5" ⇒ line 4 ⇒ Ann|5.5 & Bo|6.0
      """)
  void footerIsSkipped(String lines, String location, String rows) throws IOException {
    load(lines).warned(location, "is skipped");

    assertRows("from t", rows.split(" & "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ⇒ ",
      textBlock =
          """
      name,n¶Ann,1¶Bo,1¶Cy,1¶,3 ⇒ 3
      name,n¶Ann,1¶Bo,2¶,3 ⇒ 2
      name,n¶,1¶Bo,2¶,3 ⇒ 2
      film,n¶Up,1¶Jaws,2¶Heat,4¶Total Recall,7 ⇒ 3
      firm,n¶Shell,5¶Total,5 ⇒ 1
      task,hours¶Shop,1¶Cook,2¶Note: call Bo, ⇒ 2
      metric,n¶Files,5¶Folders,6¶Line count,2 ⇒ 2
      code,n¶1,5¶2,6¶END,7 ⇒ 2
      code,n¶1,5¶2,6¶A 12, ⇒ 2
      name,n¶Ann,5¶Bo,6¶Figures are provisional, ⇒ 2
      name,n¶Ann,¶Bo,6¶Page 1 of 1, ⇒ 2
      name,n¶Ann,5¶Bo,6¶¶Remarks,¶All amounts in euros, ⇒ 2
      id,n¶1,5¶2,6¶Exported by:,Ann ⇒ 2
      """)
  void rowThatMayBeDataOrAFooterIsRefusedUntilTheOptionDecides(String lines, int rows)
      throws IOException {
    load(lines).failed("t.csv", "line", "may be data", "Set footer");
    assertNoTable();

    load(lines, table("t").option("footer", "skip")).counted(inserted(rows)).warned("is skipped");
  }

  @Test
  void keptFooterIsLoadedAndARowThatWasSkippedArrives() throws IOException {
    String lines = "name,n¶Ann,1¶Bo,2¶,3";
    load(lines, table("t").option("footer", "skip")).counted(inserted(2));

    load(lines, table("t").option("footer", "keep")).succeeded();

    assertRows("select n from t", "1", "2", "3");
  }

  @Test
  void shortLineIsSkippedOnlyIfItIsWordedLikeANote() throws IOException {
    Pipeline skipping = table("t").option("footer", "skip");

    load("name,n¶Ann,5¶Jan van Eyck", skipping).failed("line 3", "1 field");
    load("name,n¶Ann,5¶1 row selected", skipping).counted(inserted(1));
  }

  @Test
  void skippedRowArrivesOnceWhenTheFileGrowsBeyondIt() throws IOException {
    Pipeline log = table("t").option("strategy", "append").option("footer", "skip");
    write("t/log.csv", "name,n\nAnn,1\nBo,2\n,3\n");
    sync(log).counted(inserted(2));

    write("t/log.csv", "name,n\nAnn,1\nBo,2\n,3\nCy,4\n");
    sync(log).succeeded();

    assertRows("select n from t", "1", "2", "3", "4");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ⇒ ",
      textBlock =
          """
      name,n¶Ann,5¶Bo,6¶Cy Twombly,
      name,n¶Ann,5¶Bo,6¶,7
      name,id,n¶,1,5¶Bo,2,6¶,3,7
      id,n¶1,5¶2,6¶3,
      id,n¶1,1¶2,2¶3,3
      item,n¶Van,5¶Car,6¶Trailer,2
      book,n¶Emma,5¶Ulysses,6¶Total Recall,7
      task,done¶Pay the rent,¶Call the bank,¶Water the plants,
      task,done¶Pay the rent,yes¶Shop,yes¶Water the plants,
      note¶first¶second¶Generated on Monday
      n¶1¶2¶3
      """)
  void dataIsLoaded(String lines) throws IOException {
    load(lines).counted(inserted(3)).didNotWarn();
  }
}
