package dev.lockstep.text;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.RowReceiver.Content;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class CsvRowPrinterTest {
  @ParameterizedTest
  @ValueSource(
      strings = {"=1+1", "+1", "-1+A1", "@SUM(A1)", " =1", "\u00A0=1", "＝1", "\tx", "\rx", "\n=1"})
  void neitherAHeaderNorACellOfAnyTypeStartsAFormula(String formula) {
    StringWriter printed = new StringWriter();
    CsvRowPrinter rows = new CsvRowPrinter(new PrintWriter(printed));

    rows.columns(
        "t", List.of(formula, "a", "b"), List.of(Content.TEXT, Content.NUMBER, Content.NUMBER));
    rows.row(List.of(formula, formula, "-1.5e-07"));

    String safe = formula.charAt(0) < ' ' ? "\"'" + formula + "\"" : "'" + formula;
    assertThat(printed).hasToString(safe + ",a,b\n" + safe + "," + safe + ",-1.5e-07\n");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-5.5", "-5", "-.5", "-1E+40"})
  void aPlainNumberInATextColumnIsPrintedAsItIs(String number) {
    StringWriter printed = new StringWriter();
    CsvRowPrinter rows = new CsvRowPrinter(new PrintWriter(printed));

    rows.columns("t", List.of("n"), List.of(Content.TEXT));
    rows.row(List.of(number));

    assertThat(printed).hasToString("n\n" + number + "\n");
  }
}
