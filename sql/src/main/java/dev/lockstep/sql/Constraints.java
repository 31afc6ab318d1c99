package dev.lockstep.sql;

import java.util.List;
import java.util.Set;

/** What a database knows of a table's unique indexes and of what depends on its rows. */
public interface Constraints {
  /**
   * For each unique index that is checked row by row, the names of the columns that it reads, in
   * the index's order. The words of an expression or a predicate may be among them.
   */
  List<List<String>> uniqueIndexes();

  /** The columns of foreign keys to the table itself, if those are checked after each row. */
  default List<String> selfReferencesCheckedByRow() {
    return List.of();
  }

  /** The columns that foreign keys refer to. */
  Set<String> referencedColumns();

  /**
   * Whether deleting a row and inserting it again with new values in these columns has the same
   * effect as updating it: no trigger would fire, and no foreign key would act.
   */
  boolean allowReinserting(List<String> updated);
}
