package dev.lockstep.read;

import dev.lockstep.engine.MergeEngine;
import dev.lockstep.engine.SourceEngine;
import dev.lockstep.engine.TableChange;
import dev.lockstep.merge.KeySet;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.merge.convert.ConvertedRows;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.run.TableContext;
import dev.lockstep.text.Errors;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Confirms that stored rows which a read did not return are really gone from the source, before
 * they are deleted. A row may only have left the scope, or have been missed by a scan without a
 * snapshot.
 */
record DeleteConfirmation(TableContext context, CursorRange range) {
  /** Returns the stage with any missed rows added. {@code again} repeats the whole read. */
  Stage complete(Stage stage, Supplier<Stage> again) {
    TableMapping mapping = range.query().mapping();
    MergeRules rules = mapping.rules();
    if (!rules.deletesAbsentRows() || mapping.stored() == null) {
      return stage;
    }
    boolean mayMissRows = range.isComplete() && range.query().engine().mayMissRows();
    if (rules.hasUniqueKey()) {
      return mayMissRows || rules.isScoped() ? withRowsFoundByKey(stage) : stage;
    }
    return !mayMissRows || isAllCounted(stage) ? stage : requireStableRead(again.get());
  }

  private Stage withRowsFoundByKey(Stage stage) {
    MergeEngine engine = context.engine();
    TableMapping mapping = range.query().mapping();
    ConvertedRows converted = mapping.convert(engine, stage.relation());
    MergeRules rules = converted.rules();
    List<String> conditions = new ArrayList<>(mapping.scope(engine.dialect()).stored());
    conditions.add(
        "NOT " + new KeySet(engine, converted.allRows(), rules.key()).containsKeyOf("target"));
    String absent =
        mapping
            .expectedTarget(context, rules, converted.widened())
            .rows(engine.dialect(), rules, conditions);
    KeySet sought = KeySet.of(engine, "_lockstep_sought", rules.key(), absent);
    if (sought.isEmpty()) {
      return stage;
    }
    Stage found = new KeyLookup(context, range.query()).rowsOf(sought);
    engine.change(new TableChange.Insert(stage.relation(), "SELECT * FROM " + found.relation()));
    return new Stage(stage.relation(), stage.rows() + found.rows());
  }

  /** Without a key, rows cannot be looked up, but a missed row makes the counts differ. */
  private boolean isAllCounted(Stage stage) {
    SourceEngine source = range.query().engine();
    return source.count(range.query().select(source.dialect().count("*"))) == stage.rows();
  }

  private Stage requireStableRead(Stage stage) {
    if (!isAllCounted(stage)) {
      throw Errors.retryable(
          "The source changed during two reads in a row and gives no snapshot, so a row"
              + " that was edited meanwhile could look deleted. Set key, so that missing rows"
              + " can be looked up before they are deleted.");
    }
    return stage;
  }
}
