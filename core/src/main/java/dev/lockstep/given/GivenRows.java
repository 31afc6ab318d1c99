package dev.lockstep.given;

import dev.lockstep.types.Column;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows as Java values, with the types that hold them. */
public interface GivenRows {
  /** Empty if there are no rows to tell the columns by. */
  List<Column> columns();

  /** Each row's values in the columns' order. Throws if the rows cannot be gone through again. */
  Iterator<List<@Nullable Object>> open();
}
