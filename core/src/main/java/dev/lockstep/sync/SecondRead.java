package dev.lockstep.sync;

import dev.lockstep.connector.Engine;
import dev.lockstep.merge.Fitting;
import dev.lockstep.merge.KeySet;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.pipeline.Option;
import dev.lockstep.text.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Looks again for the stored rows that a read lacks, before their absence deletes them. A row may
 * only have left the scope, or have been passed over by a scan that saw no snapshot.
 */
record SecondRead(Job job, Window window) {
  /** The stage with the rows that a second look finds; {@code again} reads it anew. */
  Stage complete(Stage stage, Supplier<Stage> again) {
    Plan plan = window.query().plan();
    MergeRules rules = plan.rules();
    if (!rules.deletesAbsentRows() || plan.stored() == null) {
      return stage;
    }
    boolean unsteady = window.isComplete() && window.query().engine().mayMissRows();
    if (rules.hasUniqueKey()) {
      return unsteady || rules.options().has(Option.SCOPE) ? withRowsFoundByKey(stage) : stage;
    }
    return !unsteady || isAllCounted(stage) ? stage : refusedIfUnsteady(again.get());
  }

  private Stage withRowsFoundByKey(Stage stage) {
    Engine engine = job.engine();
    Plan plan = window.query().plan();
    Fitting fitting = plan.fit(engine, stage.relation());
    MergeRules rules = fitting.rules();
    List<String> conditions = new ArrayList<>(plan.scope(engine.dialect()).stored());
    conditions.add("NOT " + new KeySet(engine, fitting.everyRow(), rules.key()).holds("target"));
    String absent =
        job.foreseenTarget(plan, rules, fitting.widened())
            .rows(engine.dialect(), rules, conditions);
    KeySet sought = KeySet.of(engine, "_lockstep_sought", rules.key(), absent);
    if (sought.isEmpty()) {
      return stage;
    }
    Stage found = new KeyLookup(job, window.query()).rowsOf(sought);
    engine.execute("INSERT INTO " + stage.relation() + " SELECT * FROM " + found.relation());
    return new Stage(stage.relation(), stage.rows() + found.rows());
  }

  /** Without a key nothing can be looked up, but a row that was missed shows in a count. */
  private boolean isAllCounted(Stage stage) {
    Engine source = window.query().engine();
    return source.count(window.query().select(source.dialect().count("*"))) == stage.rows();
  }

  private Stage refusedIfUnsteady(Stage stage) {
    if (!isAllCounted(stage)) {
      throw Errors.passing(
          "The source changed during two reads and gives no snapshot, so a row that was edited meanwhile would look deleted. Set key, so that absent rows are looked up.");
    }
    return stage;
  }
}
