package dev.lockstep.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class NamingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      OrderID        | order_id
      HTTPStatus2xx  | http_status2xx
      AñoFiscal      | año_fiscal
      Nº Factura     | nº_factura
      Unit Price (€) | unit_price
      a+b-c@d        | a_b_c_d
      2ndLine        | 2nd_line
      _private__ID_  | _private_id
      order_id       | order_id
      %              | %
      """)
  void snakeCaseKeepsLettersOfAnyAlphabet(String name, String ours) {
    assertThat(Naming.SNAKE_CASE.apply(name)).isEqualTo(ours);
    assertThat(Naming.SNAKE_CASE.apply(ours)).isEqualTo(ours);
  }
}
