package dev.lockstep.check;

import dev.lockstep.connector.Connectors;
import dev.lockstep.connector.Dialect;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.Target;
import dev.lockstep.sync.Job;
import dev.lockstep.sync.SourceQuery;
import dev.lockstep.sync.Stage;
import java.util.List;

/**
 * What is left to compare once rows that are the same on both sides have been set aside.
 *
 * @param stage the source rows that are left, with every row of their keys
 * @param covered conditions on {@code target}, true for the stored rows that are left
 * @param equalRows how many source rows were set aside
 * @param storedRows how many stored rows were looked at
 */
record Sifted(Stage stage, List<String> covered, long equalRows, long storedRows) {

  /**
   * Moves as few rows as the two engines allow. A destination that is embedded has its rows at
   * hand, so the source's stream to it.
   *
   * @param stored a relation of the stored rows to look at
   */
  static Sifted of(
      Job job, Connectors connectors, SourceQuery query, Target target, String stored) {
    Dialect dialect = job.engine().dialect();
    boolean isServer = dialect.hash(List.of()).isPresent();
    boolean oneKind = dialect.name().equals(query.engine().dialect().name());
    MergeRules rules = query.plan().rules();
    boolean onlyDestinationKnowsBadValues = !oneKind && rules.screens();
    if (!isServer
        || query.plan().stored() == null
        || (rules.changesOnly() && job.spec().source().isFiles())
        || onlyDestinationKnowsBadValues) {
      return whole(job, query, job.engine().count("SELECT count(*) FROM " + stored + " AS target"));
    }
    return oneKind
        ? new Checksums(job, query, target, stored).sift()
        : connectors.inEmbeddedEngine(
            engine -> new StreamedSides(job, query, engine, stored).sift());
  }

  /** Sets nothing aside. */
  static Sifted whole(Job job, SourceQuery query, long storedRows) {
    long expected =
        query.narrowing().isEmpty() ? query.plan().source().schema().estimatedRows() : 0;
    return new Sifted(
        Stage.of(job, query.plan(), Stage.NAME, query, expected), List.of(), 0, storedRows);
  }
}
