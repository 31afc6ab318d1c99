package dev.lockstep.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.dlt.DltTable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class NamingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      OrderID        | order_id      | order_id
      HTTPStatus2xx  | http_status2xx | http_status2xx
      AñoFiscal      | año_fiscal    | a_o_fiscal
      Nº Factura     | nº_factura    | n_factura
      Unit Price (€) | unit_price    | unit_pricex
      a+b-c@d        | a_b_c_d       | axb_cad
      2ndLine        | 2nd_line      | _2nd_line
      _private__ID_  | _private_id   | _private_idx
      order_id       | order_id      | order_id
      %              | %             | x
      """)
  void namesAreSpelledOurWayAndAsDltDoes(String name, String ours, String dlts) {
    assertThat(Naming.SNAKE_CASE.apply(name)).isEqualTo(ours);
    assertThat(Naming.SNAKE_CASE.apply(ours)).isEqualTo(ours);
    assertThat(DltTable.spelling(name)).isEqualTo(dlts);
  }
}
