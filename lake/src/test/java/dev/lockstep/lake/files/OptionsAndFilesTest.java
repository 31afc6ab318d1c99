package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import dev.lockstep.lake.files.rows.Cell;
import dev.lockstep.lake.files.xlsx.CellFormat;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** How a table's other options bear on the reading of its files. */
final class OptionsAndFilesTest extends DuckDbInbox {
  @Test
  void doubtCountsInEveryColumnThatIsUsedUnderEitherName() throws IOException {
    write("t.csv", "Id;Unit Price;Due\n1;1.234;03/04/2026\n");
    Pipeline table = table("t").option("key", "id").option("naming", "snake_case");

    sync(table.option("columns", "id", "unit_price")).failed("1.234", "decimal_mark");
    sync(table.option("columns", "id").option("where", "Due >= '2026-01-01'"))
        .failed("03/04/2026", "date_format");
    sync(table.option("exclude_columns", "unit_price", "due")).counted(inserted(1));
  }

  @Test
  void conditionThatDoesNotFitAFileNamesTheFileAndTheColumn() throws IOException {
    write("t/monday.csv", "id,amount\n1,unknown\n2,5\n");
    Pipeline table = table("t").option("key", "id");

    sync(table.option("where", "amount > 3"))
        .failed("monday.csv", "\"amount\" is VARCHAR", "types");
    sync(table.option("delete_when", "op = 'D'")).failed("monday.csv", "\"op\"", "conditions");
  }

  @Test
  void keysThatOnlyLookLikeOneDecimalStayApart() throws IOException {
    Pipeline table = table("t").option("key", "account");
    write("t/monday.csv", "account,name\n4300.1,a\n");
    sync(table).counted(inserted(1));
    write("t/tuesday.csv", "account,name\n4300.10,b\n");

    sync(table).counted(inserted(1));

    assertRows("select * from t", "4300.1|a", "4300.10|b");
  }

  @Test
  void dataFramesRowNumbersGetAName() throws IOException {
    write("t.csv", ",a,b\n0,x,1.5\n1,y,2.5\n");

    sync(table("t").option("strategy", "replace")).counted(inserted(2)).warned("column1");

    assertRows("select column1, a, b from t", "0|x|1.5", "1|y|2.5");
  }

  @Test
  void workbookCodesAndLongTimesKeepTheirMeaning() {
    assertThat(CellFormat.of("00000").cell("28001", false))
        .isEqualTo(new Cell("28001", Cell.Type.STRING));
    assertThat(CellFormat.of("00000\\-0000").cell("12345678", false).text()).isEqualTo("012345678");
    assertThat(CellFormat.of("h:mm").cell("1.25", false).text()).isEqualTo("30:00:00");
  }
}
