package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.skipped;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.TakesTurns;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** What each destination does for a later file: it replaces a guessed type, or applies a patch. */
@ParameterizedClass
@ValueSource(strings = {"duckdb", "postgresql", "sqlite", "mariadb", "iceberg", "delta", "parquet"})
@TakesTurns
final class GuessedTypesTest extends InboxFolder {
  @Test
  void columnWithoutValuesHasNoTypeYet() throws IOException {
    Deliveries.run(
            this,
            "key=id version=day",
            "id,day,n then id,day,n¶9,31/01/2026,\"\"¶10,31/01/2026,\"\" then id,day,n¶9,13/02/2026,10")
        .counted(updated(1));

    assertThat(destination.rows("select id, day, n + 1 from t order by id"))
        .containsExactly("9|2026-02-13|11", "10|2026-01-31|NULL");
    assertThat(destination.primaryKey("t")).containsExactly("id");
  }

  @Test
  void numbersThatNoDecimalHoldsBecomeDoubles() throws IOException {
    Deliveries.run(
            this, "key=id", "id,n¶1,12.50 then id,n¶2,5.551115123125783e-17 then id,n¶3,1234567.50")
        .succeeded();

    assertThat(destination.rows("select n from t order by id"))
        .map(Double::valueOf)
        .containsExactly(12.5, 5.551115123125783e-17, 1234567.5);
  }

  @Test
  void numberWithAnExponentMeansTheNearestDoubleAndAWholeNumberMustFit() throws IOException {
    write("t/1.csv", "id,n\n1,6.02e23\n2,1.6e-19\n");
    sync(table("t").option("key", "id")).succeeded();
    write("t/2.csv", "id,n\n3,1.152921504606847e+18\n4,1.5e3\n5,2.5e-9\n");
    sync(table("t").option("key", "id")).succeeded();
    write("t/3.csv", "id,n\n6,1152921504606847000\n");
    sync(table("t").option("key", "id")).failed("1152921504606847000");

    assertThat(destination.rows("select n from t order by id"))
        .map(Double::valueOf)
        .containsExactly(6.02e23, 1.6e-19, 0x1p60, 1500.0, 2.5e-9);
  }

  @Test
  void wholeNumberThatNoDoubleHoldsKeepsANewColumnText() throws IOException {
    Deliveries.run(this, "key=id", "id,n¶1,1152921504606847000¶2,1.5e-40").succeeded();

    assertRows("select n from t", "1152921504606847000", "1.5e-40");
  }

  @Test
  void patchesKeepTheFieldsThatTheyLeaveOut() throws IOException {
    Deliveries.run(
            this,
            "key=id version=v absent_fields=keep",
            String.join(
                    " then ",
                    "{'id':1,'v':1,'a':'x','n':1.5,'day':'2026-01-31'}¶{'id':2,'v':1,'a':'y','n':2.5}",
                    "{'id':1,'v':3,'a':'z'}¶{'id':1,'v':2,'n':1.25}¶{'id':2,'v':2,'n':null}")
                .replace('\'', '"'))
        .counted(updated(2), skipped(1));

    assertRows("select id, a, n, day from t", "1|z|1.25|2026-01-31", "2|y|NULL|NULL");
  }
}
