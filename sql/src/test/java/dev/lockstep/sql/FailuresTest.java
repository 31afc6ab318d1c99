package dev.lockstep.sql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.LockstepException;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class FailuresTest {
  @Test
  void aPasswordIsHiddenWhereverTheEnginesWordsAreCut() {
    for (int padding = 550; padding < 600; padding++) {
      String said = "x".repeat(padding) + " postgresql://app:QQQQQQQQ@db/erp refused";
      assertThat(
              Failures.of(
                  LockstepException.Kind.FAILED,
                  "db",
                  Failures.harmless(said),
                  "",
                  new SQLException()))
          .hasMessageStartingWith("db: xxx")
          .hasMessageNotContaining("Q");
    }
  }
}
