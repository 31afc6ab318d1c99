package dev.lockstep.dlt;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class DltNamesTest {
  private final DltNames names =
      new DltNames(name -> name.substring(0, Math.min(63, name.length())));

  @ParameterizedTest
  @CsvSource({
    "OrderID, order_id",
    "HTTPStatus2xx, http_status2xx",
    "AñoFiscal, a_o_fiscal",
    "Nº Factura, n_factura",
    "Área, _rea",
    "Café, cafx",
    "Unit Price (€), unit_pricex",
    "a+b-c@d|e, axb_cadle",
    "2ndLine, _2nd_line",
    "a__b, a__b",
    "__Shop__ID_, shop__idx",
    "%, x"
  })
  void namesAreSpelledAsDltDoes(String name, String stored) {
    assertThat(names.spellings(name)).first().isEqualTo(stored);
  }

  @Test
  void olderSchemasJoinDoubleUnderscores() {
    assertThat(names.spellings("a__b")).containsExactly("a__b", "a_b");
  }

  /** The tags are those of Python's {@code hashlib.shake_128}. */
  @Test
  void longNamesKeepTheirEndsAroundATag() {
    String start = "aa_".repeat(9) + "aa";
    String end = "a" + "_aa".repeat(9);

    assertThat(names.spellings("Aa".repeat(30))).containsOnly(start + "7wv6hq" + end);
    assertThat(names.spellings("Aa".repeat(14) + "Bb" + "Aa".repeat(15)))
        .containsOnly(start + "b9fzaw" + end);
    assertThat(names.spellings("ñ" + "x".repeat(200)))
        .containsOnly("_" + "x".repeat(28) + "ummlya" + "x".repeat(28));
  }
}
