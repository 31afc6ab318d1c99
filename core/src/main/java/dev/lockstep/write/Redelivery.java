package dev.lockstep.write;

import dev.lockstep.connector.Delivery;
import dev.lockstep.connector.SourceFile;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.merge.MergeRules;
import dev.lockstep.pipeline.Option;
import dev.lockstep.pipeline.Options;
import dev.lockstep.pipeline.Strategy;
import dev.lockstep.pipeline.TableSpec;
import dev.lockstep.plan.DestinationStatus;
import dev.lockstep.plan.TableMapping;
import dev.lockstep.read.ExternalWrites;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.Checksum;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.util.List;

/** Decides what a batch may do to the table if it has files that were loaded before. */
record Redelivery(TableContext context, DestinationStatus status, TableMapping mapping) {
  private Delivery delivery() {
    return mapping.source().files().delivery();
  }

  private boolean corrects() {
    return delivery().kind() == Delivery.Kind.CORRECTED;
  }

  /**
   * Whether a corrected reading of files is a complete read of the table: every file that it was
   * ever loaded from is in the batch, and no other program has added a row.
   */
  boolean isWholeTable() {
    Checksum checksum = status.state().checksum();
    return corrects()
        && checksum != null
        && checksum.files() != null
        && delivery().earlier().size() == context.table().stateStore().files().size()
        && delivery().ledger().stream().noneMatch(file -> file.has(SourceFile.State.MISREAD))
        && ExternalWrites.countRows(context) <= checksum.sum().rows();
  }

  /**
   * The rules to compare by. A corrected row replaces its misread self, whatever the strategy and
   * the version say; in a complete read, also if its key was misread or it has none. With delete
   * markers, the version must stay in force, since it is recorded for each deleted key.
   */
  MergeRules rules(MergeRules rules, boolean wholeTable) {
    if (!corrects()) {
      return rules;
    }
    Strategy strategy = rules.strategy();
    if (wholeTable && !rules.keepsHistory()) {
      strategy = Strategy.REPLACE;
    } else if (strategy == Strategy.APPEND && rules.hasUniqueKey()) {
      strategy = Strategy.MERGE;
    }
    Options options =
        new TableSpec(context.spec().name(), rules.options())
            .overriding(Option.ALLOW_SHRINK.toString(), List.of("true"))
            .options();
    return new MergeRules(
        strategy,
        wholeTable ? options.without(Option.UPDATE_WHEN) : options,
        false,
        rules.columns(),
        rules.key(),
        rules.updated(),
        rules.toBackfill(),
        wholeTable && !rules.hasDeleteMarkers() ? null : rules.version(),
        rules.validity());
  }

  /** Refuses reading options that make another table of the loaded files. */
  void validateColumns() {
    if (corrects() && mapping.missing().size() >= mapping.columns().size()) {
      throw Errors.refused(
          "With today's reading options, %s would have none of the table's columns. If the options are right for these files, drop the table: the next sync loads them again in their order.",
          names());
    }
  }

  /** Refuses changes that would add a loaded row again, or undo a later file. */
  void validate(ClassifiedRows changes, boolean wholeTable) {
    switch (delivery().kind()) {
      case NEW -> validateFirstLoad(changes);
      case REWRITTEN -> validateRewrittenFile(changes);
      case AGAIN -> {
        refuseUndoing(changes);
        refuseSecondCopies(changes);
      }
      case CORRECTED -> {
        refuseUndoing(changes);
        long unmatched =
            changes.count(Action.SKIP) + (wholeTable ? 0 : changes.count(Action.INSERT));
        if (unmatched > 0) {
          throw Errors.refused(
              "%s was loaded with other reading options, or before its last line was complete, and %s of it cannot be matched with the stored ones. Nothing was changed. Put all of the table's files into the inbox. If they are there, drop the table: the next sync loads them again in their order.",
              names(), Words.count(unmatched, "row"));
        }
      }
    }
  }

  private String names() {
    List<SourceFile> files = delivery().earlier();
    return files.get(0).name()
        + (files.size() > 1 ? " (with " + Words.count(files.size() - 1, "more file") + ")" : "");
  }

  /**
   * In another program's table, an equal row may be a second event or the same one loaded twice.
   */
  private void validateFirstLoad(ClassifiedRows changes) {
    long known = changes.counts().unchanged() + changes.counts().updated();
    if (status.usesLedger() && mapping.key().isEmpty() && !status.wasSynced() && known > 0) {
      throw Errors.refused(
          "Another program has written to the table, which already has %s equal to those of the files. Without a key, Lockstep cannot tell whether they are the same rows, so nothing was loaded. If the files are new, run once with --changes true. If that program loaded them, move them away, or run once with --changes false.",
          Words.count(known, "row"));
    }
  }

  /** The file must have only new rows, or all its old ones. A cursor tells old from new itself. */
  private void validateRewrittenFile(ClassifiedRows changes) {
    SourceFile before = delivery().earlier().get(0);
    long known = changes.counts().unchanged() + changes.counts().updated();
    if (mapping.cursor() == null && known > 0 && !Long.valueOf(known).equals(before.rows())) {
      throw Errors.refused(
          "%s was rewritten after it was loaded, and the table already has %s of it. Without a key, Lockstep cannot tell which rows are new, so nothing was loaded. Set key if columns identify a row; strategy replace (or changes: false) if the files are the whole table; or archive if all the rows of each delivery are new.",
          before.name(), Words.count(known, "row"));
    }
  }

  /** Without a version, only the later file itself could show which rows it has changed. */
  private void refuseUndoing(ClassifiedRows changes) {
    long undone =
        changes.count(Action.UPDATE, Action.DELETE, Action.ABSENT)
            + (mapping.rules().hasDeleteMarkers() || !mapping.rules().hasUniqueKey()
                ? changes.count(Action.INSERT)
                : 0);
    if (delivery().laterFile() != null && undone > 0) {
      throw Errors.refused(
          "Reading %s again could undo the changes of %s, which was loaded later and has been removed or overwritten since. Nothing was changed. Put that file back, if you have it.",
          names(), delivery().laterFile());
    }
  }

  /** Without a key, a row that was edited looks like one that was lost. The count tells. */
  private void refuseSecondCopies(ClassifiedRows changes) {
    Long left = status.state().rows();
    if (status.isInvalidated()
        && mapping.key().isEmpty()
        && left != null
        && changes.count(Action.INSERT) > Math.max(0, left - ExternalWrites.countRows(context))) {
      throw Errors.refused(
          "Another program has edited rows of the table, and without a key, reading %s again would add them a second time. Run \"lockstep repair\", which restores them.",
          names());
    }
  }
}
