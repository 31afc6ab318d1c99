package dev.lockstep.write;

import dev.lockstep.connector.ledger.Delivery;
import dev.lockstep.connector.ledger.SourceFile;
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

/** Decides how a batch may change the table if it contains files that were loaded before. */
record Redelivery(TableContext context, DestinationStatus status, TableMapping mapping) {
  private Delivery delivery() {
    return mapping.source().files().delivery();
  }

  private boolean corrects() {
    return delivery().kind() == Delivery.Kind.CORRECTED;
  }

  /**
   * Whether files that are read again with corrected options make up the whole table. Every file
   * that was ever loaded must be in the batch, and no other program may have added a row.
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
   * Returns the merge rules for the batch. A corrected row replaces the misread row even under
   * append. If the batch is the whole table, it also does so whatever the version says, and even if
   * the key was misread or there is none. With delete markers the version still applies, because
   * each tombstone records one.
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

  /** Throws if the current reading options give the loaded files none of the table's columns. */
  void validateColumns() {
    if (corrects() && mapping.missing().size() >= mapping.columns().size()) {
      throw Errors.refused(
          "With the current reading options, %s would have none of the table's columns."
              + " If the options are right for these files, drop the table: the next sync loads"
              + " them again in their order.",
          names());
    }
  }

  /** Throws if the changes would insert a loaded row again, or undo a later file's changes. */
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
   * If another program wrote a keyless table, an equal row may be a new event or one that it
   * already loaded.
   */
  private void validateFirstLoad(ClassifiedRows changes) {
    long known = changes.counts().unchanged() + changes.counts().updated();
    if (status.usesLedger() && mapping.key().isEmpty() && !status.wasSynced() && known > 0) {
      throw Errors.refused(
          "Another program has written to the table, which already has %s equal to those of the files. Without a key, Lockstep cannot tell whether they are the same rows, so nothing was loaded. If the files are new, run once with --changes true. If that program loaded them, move them away, or run once with --changes false.",
          Words.count(known, "row"));
    }
  }

  /**
   * A rewritten file must contain either all of its old rows or none. With a cursor, the cursor
   * identifies the new rows.
   */
  private void validateRewrittenFile(ClassifiedRows changes) {
    SourceFile before = delivery().earlier().get(0);
    long known = changes.counts().unchanged() + changes.counts().updated();
    if (mapping.cursor() == null && known > 0 && !Long.valueOf(known).equals(before.rows())) {
      throw Errors.refused(
          "%s was rewritten after it was loaded, and the table already has %s of it. Without a key, Lockstep cannot tell which rows are new, so nothing was loaded. Set key if columns identify a row; strategy replace (or changes: false) if the files are the whole table; or archive if all the rows of each delivery are new.",
          before.name(), Words.count(known, "row"));
    }
  }

  /**
   * Without a version, there is no way to tell which rows a later file changed once that file is
   * gone.
   */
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

  /**
   * Without a key, an edited row looks like a deleted one and would be inserted again. The row
   * count tells them apart.
   */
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
