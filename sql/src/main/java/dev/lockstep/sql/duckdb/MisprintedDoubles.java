package dev.lockstep.sql.duckdb;

import java.util.List;

/** DuckDB prints the doubles 2^81, 2^91 and 2^807 wrongly, two of them as twice their value. */
public final class MisprintedDoubles {
  /** The wrong texts that a cast gives for them. JSON output and printf are correct. */
  public static final List<String> TEXTS =
      List.of("4.835703278458517e+24", "4.951760157141521e+27", "A.070116948172427e+242");

  private MisprintedDoubles() {}
}
