package dev.lockstep.testing.world;

import dev.lockstep.Pipeline;
import java.util.Random;

/**
 * What is fixed for one simulated inbox table.
 *
 * @param json whether its files are JSON Lines rather than CSV
 */
record InboxSetup(String destination, Loading loading, boolean archives, boolean json) {
  /** How the files' rows go into the table. */
  enum Loading {
    MERGE,
    KEYLESS,
    MARKERS,
    VERSIONS,
    APPEND,
    GROUPS,
    SCD2
  }

  static InboxSetup draw(String destination, Random random) {
    // The two commonest kinds come twice as often as the others.
    Loading loading = Loading.values()[random.nextInt(9) % Loading.values().length];
    return new InboxSetup(destination, loading, random.nextInt(3) == 0, random.nextInt(4) == 0);
  }

  boolean hasMarkers() {
    return loading == Loading.MARKERS || loading == Loading.VERSIONS;
  }

  boolean hasUniqueKey() {
    return loading != Loading.KEYLESS && loading != Loading.GROUPS;
  }

  boolean keepsHistory() {
    return loading == Loading.SCD2;
  }

  Pipeline applyTo(Pipeline table) {
    Pipeline keyed = table.option("key", "id");
    Pipeline marked = keyed.option("delete_when", "note = '" + InboxRow.MARKER + "'");
    return switch (loading) {
      case MERGE -> keyed;
      case KEYLESS -> table.option("strategy", "append");
      case MARKERS -> marked;
      case VERSIONS -> marked.option("version", "seq");
      case APPEND -> keyed.option("strategy", "append");
      case GROUPS -> keyed.option("strategy", "delete+insert").option("replace_groups", "true");
      case SCD2 -> keyed.option("strategy", "scd2").option("changes", "true");
    };
  }
}
