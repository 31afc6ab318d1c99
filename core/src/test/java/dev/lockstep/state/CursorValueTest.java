package dev.lockstep.state;

import static dev.lockstep.Refusals.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.pipeline.Lookback;
import dev.lockstep.types.Kind;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class CursorValueTest {
  @ParameterizedTest
  @CsvSource({
    "9007199254740993, DECIMAL, 9007199254740993",
    "-1.50, DECIMAL, -1.50",
    "1e3, DECIMAL, 1000",
    "2026-05-19, DATE, 2026-05-19",
    "2026-03-29 02:30, TIMESTAMP, 2026-03-29T02:30:00",
    "2026-05-19T14:00:00.123456700, TIMESTAMP, 2026-05-19T14:00:00.1234567",
    "2026-05-19 01:00:00+05:30, TIMESTAMPTZ, 2026-05-18T19:30:00Z"
  })
  void textGivesItsKindAndOneSpelling(String text, Kind kind, String spelling) {
    assertThat(value(text).kind()).isEqualTo(kind);
    assertThat(value(text)).hasToString(spelling);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "infinity", "NaN", "2026-02-30", "19/05/2026", "1,5"})
  void otherTextIsNoValue(String text) {
    assertThat(CursorValue.parse(text)).isEmpty();
    assertRefused(
        () -> CursorValue.require(text, Kind.TIMESTAMP, "initial_value"), "initial_value");
  }

  @ParameterizedTest
  @CsvSource({
    "100, 0.5, 99.5",
    "2026-03-01, 1d, 2026-02-28",
    "2026-03-01, 1h, 2026-02-28",
    "2026-03-01, 0, 2026-03-01",
    "2026-03-29T03:30:00, 1h, 2026-03-29T02:30:00",
    "0001-01-02T00:00:00, 2w, 0001-01-01T00:00:00"
  })
  void lookbackIsSubtracted(String cursor, String lookback, String start) {
    assertThat(value(cursor).minus(Lookback.parse(lookback))).hasToString(start);
  }

  @Test
  void lookbackOfTheWrongSortIsRefused() {
    assertRefused(() -> value("5").minus(Lookback.parse("1h")), "without a unit");
    assertRefused(() -> value("2026-05-19").minus(Lookback.parse("5")), "needs a unit");
  }

  @Test
  void orderIsByValueNotByText() {
    assertThat(value("9")).isLessThan(value("10"));
    assertThat(value("2026-05-19T15:00:00+02:00")).isLessThan(value("2026-05-19T14:00:00Z"));
  }

  @Property(seed = "3")
  void timeSurvivesItsText(
      @ForAll @LongRange(min = -62_135_596_800L, max = 253_402_300_799L) long second,
      @ForAll @IntRange(max = 999_999_999) int nano) {
    LocalDateTime time = LocalDateTime.ofEpochSecond(second, nano, ZoneOffset.UTC);
    for (Kind kind : List.of(Kind.DATE, Kind.TIMESTAMP, Kind.TIMESTAMPTZ)) {
      CursorValue cursor = new CursorValue.Temporal(kind, time);
      assertThat(value(cursor.toString())).isEqualTo(cursor);
    }
  }

  @Property(seed = "4")
  void numberSurvivesItsText(@ForAll BigDecimal number) {
    CursorValue cursor = new CursorValue.Numeric(number);

    assertThat(value(cursor.toString())).isEqualByComparingTo(cursor);
  }

  private static CursorValue value(String text) {
    return CursorValue.parse(text).orElseThrow();
  }
}
