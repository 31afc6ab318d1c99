package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.Pipeline;
import java.io.IOException;
import java.util.HexFormat;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class CsvSourceTest extends Inbox {
  @Test
  void codesAndLongIdsAreKeptAsWritten() throws IOException {
    write(
        "t.csv",
        "code,country,id,phone,lot\n007,NA,12345678901234567891,+34600,1e5\n02,null,1,600,2\n");

    sync(table("t")).counted(inserted(2));

    assertRows("select * from t", "007|NA|12345678901234567891|+34600|1e5", "02|null|1|600|2");
    sync(table("t")).counted(unchanged(2));
  }

  /** Only DuckDB reads the middle of a plain file, also in a column that is not copied. */
  @ParameterizedTest
  @ValueSource(strings = {"e9", "c0af", "eda080", "f4908080", "e282"})
  void invalidBytesInTheMiddleOfAPlainFileAreRefusedWithTheirLine(String bytes) throws IOException {
    String rows = "1,a,b\n".repeat(20_000);
    String invalid = new String(HexFormat.of().parseHex(bytes), ISO_8859_1);
    write("t.csv", ("id,v,note\n" + rows + "2,a," + invalid + "\n" + rows).getBytes(ISO_8859_1));

    sync(table("t").option("exclude_columns", "note").option("types", "v=text"))
        .failed("line 20002 is not valid UTF-8");

    assertNoTable();
  }

  @Test
  void decimalFirstSeenAtRow100000IsNotRounded() throws IOException {
    write(
        "t.csv",
        "id,amount\n"
            + IntStream.range(1, 100_000).mapToObj(id -> id + ",1\n").collect(joining())
            + "100000,0.125\n");

    sync(table("t")).counted(inserted(100_000));

    assertRows("select sum(amount) from t", "99999.125");
  }

  @Test
  void laterFileWithDecimalsAndCodesLosesNothing() throws IOException {
    Pipeline table = table("t").option("key", "id");
    write("t/1.csv", "id,amount,code\n1,5,A1\n");
    sync(table).counted(inserted(1));

    write("t/2.csv", "id,amount,code\n2,0.125,10.50\n3,1,7\n");

    sync(table).counted(inserted(2));
    assertRows("select * from t", "1|5.000|A1", "2|0.125|10.50", "3|1.000|7");
  }

  @Test
  void emptyStringStaysApartFromNull() throws IOException {
    write("t.csv", "id,note\n1,\"\"\n2,\n3,\"a,\"\"b\"\"\nc\"\n");

    sync(table("t")).counted(inserted(3));

    assertRows("select * from t", "1|", "2|NULL", "3|a,\"b\"\nc");
  }

  @Test
  void byteOrderMarkCrlfAndSemicolonsAreUnderstood() throws IOException {
    write("t.csv", "\uFEFF\"id\";AñoFiscal\r\n1;a,b\r\n");

    sync(table("t").option("key", "id")).counted(inserted(1));

    assertThat(destination.columns("t")).containsExactly("id", "AñoFiscal");
    assertRows("select * from t", "1|a,b");
  }

  @Test
  void headerOnlyFileGivesAnEmptyTableThatLaterFilesFill() throws IOException {
    Pipeline table = table("t").option("key", "id");
    write("t/1.csv", "id,note\n");
    sync(table).counted();
    assertThat(destination.columns("t")).containsExactly("id", "note");

    write("t/2.csv", "id,note\n1,a\n");
    sync(table).counted(inserted(1));
    write("t/3.csv", "id,note");
    sync(table).counted();

    assertRows("select * from t", "1|a");
  }

  @Test
  void columnsAreMatchedByName() throws IOException {
    write("t/1.csv", "a,b\n1,2\n");
    write("t/2.csv", "B,a\n4,3\n");

    sync(table("t")).counted(inserted(2));

    assertRows("select a, b from t", "1|2", "3|4");
  }

  @ParameterizedTest
  @ValueSource(strings = {"3,c,extra", "3"})
  void rowWithAnotherNumberOfFieldsIsNamedByFileAndLine(String row) throws IOException {
    write("t/good.csv", "id,note\n1,a\n");
    write("t/ragged.csv", "id,note\n2,b\n" + row + "\n4,d\n");

    assertThat(sync(table("t")).failed("ragged.csv").result().error())
        .containsPattern("(?i)line:? 3\\b");

    assertNoTable();
  }

  @Test
  void awkwardColumnNamesAreKept() throws IOException {
    write("t.csv", "order,\"a\"\"b\",it's,x; drop table y,*\n1,2,3,4,5\n");

    sync(table("t")).counted(inserted(1));

    assertThat(destination.columns("t"))
        .containsExactly("order", "a\"b", "it's", "x; drop table y", "*");
    assertRows("select * from t", "1|2|3|4|5");
  }
}
