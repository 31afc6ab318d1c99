package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;

import dev.lockstep.testing.contract.Outcome;
import java.io.IOException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What an export puts below its rows is skipped, and a row that may be data is kept. */
final class FooterTest extends DuckDbInbox {
  private Outcome load(String lines) throws IOException {
    write("t.csv", lines.replace('¶', '\n') + "\n");
    return sync(table("t"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ⇒ ",
      quoteCharacter = '`',
      textBlock =
          """
      id,n¶1,5¶2,6¶Figures are provisional, ⇒ line 4 ⇒ 1|5 & 2|6
      id,n¶1,5¶2,¶"Acme, Inc.",¶Page 1 of 1, ⇒ line 4 ⇒ 1|5 & 2|NULL
      id,n¶1,5¶2,6¶TRAILER,2 ⇒ line 4 ⇒ 1|5 & 2|6
      id,n¶1,5¶2,6¶Exported by:,Ann ⇒ line 4 ⇒ 1|5 & 2|6
      name;n¶Ann;5¶Bo;6¶Generated on 2026-03-04; ⇒ line 4 ⇒ Ann|5 & Bo|6
      name,n¶Ann,5¶Bo,6¶¶Remarks,¶All amounts in euros, ⇒ line 5 ⇒ Ann|5 & Bo|6
      name,n¶Ann,5¶Bo,6¶Record count,2 ⇒ line 4 ⇒ Ann|5 & Bo|6
      name,n¶Ann,5¶Bo,6¶Total,11¶Source: ERP, ⇒ line 5 ⇒ Ann|5 & Bo|6
      name,n¶Ann,"5,5"¶Bo,"6,0"¶Total,"11,5" ⇒ line 4 ⇒ Ann|5.5 & Bo|6.0
      name,n¶Ann,5¶Bo,6¶Cy,7¶,18 ⇒ line 5 ⇒ Ann|5 & Bo|6 & Cy|7
      name,n¶Ann,5¶Bo,6¶Cy,7¶Total sales,18 ⇒ line 5 ⇒ Ann|5 & Bo|6 & Cy|7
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
      name,n¶Ann,5¶Bo,6¶Figures are provisional,
      name,n¶Ann,¶Bo,6¶Page 1 of 1,
      name,n¶Ann,1¶Bo,2¶,3
      """)
  void rowThatMayBeAFooterIsLoadedWithAWarning(String lines) throws IOException {
    load(lines).counted(inserted(3)).warnedOnly("line 4", "loaded as data");
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ⇒ ",
      textBlock =
          """
      name,n¶Ann,5¶Bo,6¶Cy Twombly,
      name,n¶Ann,5¶Bo,6¶,7
      id,n¶1,5¶2,6¶3,
      item,n¶Van,5¶Car,6¶Trailer,2
      book,n¶Emma,5¶Ulysses,6¶Total Recall,7
      task,done¶Pay the rent,¶Call the bank,¶Water the plants,
      note¶first¶second¶Generated on Monday
      """)
  void dataIsLoaded(String lines) throws IOException {
    load(lines).counted(inserted(3)).didNotWarn();
  }
}
