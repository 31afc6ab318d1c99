package dev.lockstep.warehouse;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.unchanged;
import static dev.lockstep.testing.contract.Outcome.updated;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.contract.EqualityContract;
import org.junit.jupiter.api.Test;

/** For a warehouse that is read into DuckDB, and whose lists are not PostgreSQL's. */
public interface WarehouseSourceContract extends EqualityContract {
  @Test
  @Override
  default void nullsEmptyTextAndListElementsAreChangesButNanIsNot() {
    source()
        .execute(
            "create table cells (id integer primary key, t varchar(9), f double precision)",
            """
            insert into cells values
              (1, '', 1), (2, null, cast('-inf' as double precision)),
              (3, 'a', cast('NaN' as double precision))""");
    Pipeline cells = pipeline("cells").option("strategy", "merge");
    sync(cells).counted(inserted(3));
    source()
        .execute("update cells set t = null where id = 1", "update cells set t = '' where id = 2");

    sync(cells).counted(updated(2), unchanged(1));

    assertRows("select * from cells", "1|NULL|1.0", "2||-inf", "3|a|nan");
  }

  /**
   * Asserts that lists arrive as JSON, and that another element is a change.
   *
   * @param type the source's name for a list of integers
   * @param element takes the place of a 2
   */
  default void assertListElementIsAChange(String type, String element) {
    source()
        .execute(
            "create table lists (id integer primary key, list " + type + ")",
            "insert into lists values (1, []), (2, [1, 2]), (3, [1])");
    Pipeline lists = pipeline("lists").option("strategy", "merge");
    sync(lists).counted(inserted(3));
    source().execute("update lists set list = [1, " + element + "] where id = 2");

    sync(lists).counted(updated(1), unchanged(2));

    assertRows("select * from lists", "1|[]", "2|[1," + element + "]", "3|[1]");
  }
}
