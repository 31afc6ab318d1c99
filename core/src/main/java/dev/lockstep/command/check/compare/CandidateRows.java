package dev.lockstep.command.check.compare;

import dev.lockstep.connector.Connectors;
import dev.lockstep.engine.Dialect;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.MergeTarget;
import dev.lockstep.read.SourceQuery;
import dev.lockstep.read.Stage;
import dev.lockstep.run.TableContext;
import java.util.List;

/**
 * What is left to compare once rows that are the same on both sides have been set aside.
 *
 * @param stage the source rows that are left, with every row of their keys
 * @param covered conditions on {@code target}, true for the stored rows that are left
 * @param equalRows how many source rows were set aside
 * @param storedRows how many stored rows were looked at
 */
record CandidateRows(Stage stage, List<String> covered, long equalRows, long storedRows) {

  /**
   * Moves as few rows as the two engines allow. A destination that is embedded has its rows at
   * hand, so the source's stream to it.
   *
   * @param stored a relation of the stored rows to look at
   */
  static CandidateRows of(
      TableContext context,
      Connectors connectors,
      SourceQuery query,
      MergeTarget target,
      String stored) {
    Dialect dialect = context.engine().dialect();
    boolean isServer = dialect.hash(List.of()).isPresent();
    boolean oneKind = dialect.name().equals(query.engine().dialect().name());
    MergeRules rules = query.mapping().rules();
    boolean onlyDestinationKnowsBadValues = !oneKind && rules.toleratesBadValues();
    if (!isServer
        || query.mapping().stored() == null
        || (rules.changesOnly() && context.spec().source().isFiles())
        || onlyDestinationKnowsBadValues) {
      return all(
          context, query, context.engine().count("SELECT count(*) FROM " + stored + " AS target"));
    }
    return oneKind
        ? new BucketChecksums(context, query, target, stored).findCandidates()
        : connectors.inEmbeddedEngine(
            engine -> new StreamedComparison(context, query, engine, stored).findCandidates());
  }

  /** Sets nothing aside. */
  static CandidateRows all(TableContext context, SourceQuery query, long storedRows) {
    long expected =
        query.filters().isEmpty() ? query.mapping().source().schema().estimatedRows() : 0;
    return new CandidateRows(
        Stage.of(context, query.mapping(), Stage.NAME, query, expected), List.of(), 0, storedRows);
  }
}
