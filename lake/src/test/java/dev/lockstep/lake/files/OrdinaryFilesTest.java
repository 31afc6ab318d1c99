package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.sync;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.lake.files.input.FileSettings;
import java.io.IOException;
import java.nio.charset.Charset;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Headers, quotes, totals and encodings: a file loads as it is meant, or the option is named. */
final class OrdinaryFilesTest extends DuckDbInbox {
  @ParameterizedTest
  @CsvSource(
      delimiterString = " ⇒ ",
      quoteCharacter = '`',
      textBlock =
          """
      header_row=0 ⇒ 1,a¶2,b ⇒ column1 column2 ⇒ 1|a & 2|b
      - ⇒ id,x,X,x_2¶1,a,b,c ⇒ id x X_3 x_2 ⇒ 1|a|b|c
      key=id ⇒ id,,w¶1,a,b¶2,a,b then id,,w¶1,,c ⇒ id column2 w ⇒ 1|NULL|c & 2|a|b
      - ⇒ Stock,by Ann, May¶id,n¶1,5¶2,6 ⇒ id n ⇒ 1|5 & 2|6
      key=id ⇒ Stock, May¶id,n¶1,5¶2,6 ⇒ id n ⇒ 1|5 & 2|6
      key=name ⇒ name,2026¶Ann,30 ⇒ name 2026 ⇒ Ann|30
      - ⇒ name,n¶Ann,n/a¶Bo,1¶Cy,2 ⇒ name n ⇒ Ann|n/a & Bo|1 & Cy|2
      escape=\\ ⇒ id,v¶1,"say \\"hi\\" now"¶2,"C:\\new\\\\new" ⇒ id v ⇒ 1|say "hi" now & 2|C:\\new\\new
      quote=' ⇒ id,v¶1,'a,b'¶2,"c ⇒ id v ⇒ 1|a,b & 2|"c
      quote=none ⇒ id⇥v¶1⇥"¶2⇥¶3⇥" ⇒ id v ⇒ 1|" & 2|NULL & 3|"
      - ⇒ name,n¶Ann,1¶Bo,2¶Total,3 ⇒ name n ⇒ Ann|1 & Bo|2
      - ⇒ name,n¶Ann,1¶Bo,2¶Total,7 ⇒ name n ⇒ Ann|1 & Bo|2 & Total|7
      - ⇒ name,n,c¶Ann,1,EUR¶Bo,2,EUR¶Итого (2),3,EUR ⇒ name n c ⇒ Ann|1|EUR & Bo|2|EUR
      - ⇒ name,n,c¶Shell,1,UK¶Total,1,FR ⇒ name n c ⇒ Shell|1|UK & Total|1|FR
      - ⇒ id,n¶1,5¶id,n¶2,6 ⇒ id n ⇒ 1|5 & 2|6
      key=id ⇒ id,unit_price¶1,5 then id,Unit Price¶1,6 ⇒ id unit_price ⇒ 1|6
      - ⇒ name;n¶Ann;1.000,5¶Bo;2¶Summe;1.002,50 ⇒ name n ⇒ Ann|1000.5 & Bo|2.0
      """)
  void loads(String options, String files, String columns, String rows) throws IOException {
    Deliveries.run(this, options, files).succeeded();

    assertThat(destination.columns("t")).containsExactly(columns.split(" "));
    assertRows("from t", rows.split(" & "));
  }

  @ParameterizedTest
  @CsvSource(
      delimiterString = " ⇒ ",
      quoteCharacter = '`',
      textBlock =
          """
      Ann,30¶Bo,41 ⇒ 1.csv, line 1 & header_row to 0
      A01,Bolt¶A02,Nut ⇒ 1.csv, line 1 & header_row to 0
      name,city¶Ann,Rome then Bo,Oslo¶Cy,Bern ⇒ 2.csv, line 1 & header_row to 0
      Stock, May¶id,n¶1,5¶2,6 ⇒ 1.csv, line 1 & header_row
      Stock,May,¶name,city,note¶a,b,c ⇒ 1.csv, line 1 & header_row
      name,n¶Ann,1¶Bo,2¶Subtotal,3¶Cy,4¶Total,7 ⇒ 1.csv, line 6 & subtotals
      id,_lockstep_file¶1,a ⇒ 1.csv & _lockstep_file & Rename
      id,weight¶,kg¶1,5¶2,6 ⇒ 1.csv, line 2 & units & header_row
      id⇥v¶1⇥"¶2⇥b¶3⇥" ⇒ 1.csv, line 2 & quote to none
      id,v¶1,"say \\"hi\\" now" ⇒ 1.csv, line 2 & escape
      id,v¶1,'a,b' ⇒ 1.csv, line 2 & quote
      'id','v'¶'1','a' ⇒ 1.csv, line 1 & quote
      {"id":{"0":1,"1":2},"v":{"0":"a","1":"b"}} ⇒ 1.jsonl & records
      """)
  void isRefused(String files, String words) throws IOException {
    Deliveries.run(this, "-", files).failed(words.split(" & "));
  }

  @Test
  void jsonObjectOfWholeColumnsIsRefused() throws IOException {
    write("t.json", "{\"id\": [1, 2], \"v\": [\"a\", \"b\"]}");

    sync(table("t")).failed("t.json", "an object for each row");
  }

  @ParameterizedTest
  @CsvSource({"938c, cp932, 東", "d3f4e0, windows-1251, Уфа", "436166e9, windows-1252, Café"})
  void encodingIsNeverGuessed(String bytes, String encoding, String text) throws IOException {
    write("t.csv", HexFormat.of().parseHex("760a610a" + bytes));

    sync(table("t")).failed("t.csv, line 3", "encoding", "windows-1252");
    assertNoTable();
    sync(table("t").option("encoding", encoding)).didNotWarn();

    assertRows("from t", "a", text);
  }

  @Test
  void invalidByteIsFoundFarIntoTheFile() throws IOException {
    byte[] damaged = ("v\r\n" + "Škoda\r\n".repeat(9000) + "Caf?").getBytes(UTF_8);
    damaged[damaged.length - 1] = (byte) 0xE9;
    write("t.csv", damaged);
    write("u.csv", "v\na\n".getBytes(UTF_16LE));

    sync(table("t")).failed("t.csv, line 9002", "encoding");
    sync(table("u")).failed("u.csv", "encoding", "UTF-16LE");
    sync(table("u").option("encoding", "UTF-16LE")).succeeded();
  }

  @ParameterizedTest
  @CsvSource({"cp932, 8160, ～", "CP949, 5c, \\", "cp950, a3e1, €", "cp874, 96, –", "cp936, 80, €"})
  void codePagesAreThoseOfWindows(String name, String bytes, String text) {
    Charset charset = FileSettings.encoding(name);

    assertThat(new String(HexFormat.of().parseHex(bytes), charset)).isEqualTo(text);
  }
}
