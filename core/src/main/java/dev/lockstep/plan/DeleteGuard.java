package dev.lockstep.plan;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.dlt.DltDataset;
import dev.lockstep.merge.Action;
import dev.lockstep.merge.ClassifiedRows;
import dev.lockstep.run.TableContext;
import dev.lockstep.state.TableState;
import dev.lockstep.text.Errors;
import java.util.List;
import java.util.Optional;

/**
 * Decides whether a read may delete the stored rows that it did not return. All changes are written
 * through {@link DeleteGuard#apply}, which checks this first.
 *
 * <p>A read may delete rows if it is complete, comes from the same source table, is no older than
 * the reads that wrote the destination, and uses a definition that a sync has used. A read that
 * cannot be complete, such as one that row security would filter, fails before it gets here.
 *
 * @param definition the table definition that the rows were read with
 */
public record DeleteGuard(
    TableContext context, DestinationStatus status, TableDefinition definition, Read read) {
  /** What was read. */
  public enum Read {
    /** Some of the source's rows, such as the recent ones. */
    PARTIAL,
    /** Some rows, and the keys that the source was then found to lack. */
    WITH_DELETED_KEYS,
    /** Every row in scope, read by a sync, which saves its definition in the same commit. */
    COMPLETE,
    /** The rows that a check found to differ, read again by a heal or a repair. */
    CONFIRMED_DIFFERENCES
  }

  /**
   * Returns an error if the source is not the one that wrote the table, or is an older copy of it.
   */
  static Optional<LockstepException> wrongSource(TableContext context, DestinationStatus status) {
    TableState state = status.state();
    if (status.schema() == null) {
      return Optional.empty();
    } else if (state.source() != null && !state.source().equals(context.source().identity())) {
      return refused(
          "The table was synced from a different source (%s; now %s). If the new one is"
              + " right, run \"lockstep state reset\" for this table; otherwise set another"
              + " destination_table.",
          state.source(), context.source().identity());
    } else if (TableDefinition.isOfAnotherTable(context.spec(), state.definition())) {
      return refused(
          "The table was synced from a different source table than \"%s\". If this one is right, run \"lockstep state reset\" for this table; otherwise set another destination_table.",
          context.spec().sourceTable());
    } else if (status.sourceLag() != null) {
      return refused(
          "The source is older than the one that last wrote this table: it is %s. Its rows would undo newer ones. Use the current server, or wait until this one has caught up. If the older data is right, run \"lockstep state reset\" for this table.",
          status.sourceLag());
    }
    return Optional.empty();
  }

  /**
   * Returns the error that forbids writing the read's changes, if there is one.
   *
   * @param deletes how many stored rows they delete, not counting duplicates of a key
   */
  public Optional<LockstepException> refusal(long deletes) {
    Optional<LockstepException> writeRefusal = status.writeRefusal(context);
    if (writeRefusal.isPresent() || deletes == 0 || read != Read.CONFIRMED_DIFFERENCES) {
      return writeRefusal;
    }
    List<String> changed = definition.changesOfRowsSince(status.state().definition());
    return changed.isEmpty()
        ? Optional.empty()
        : refused(
            "The last sync used other options (%s), so this run would delete rows that"
                + " belong in the table under those options. Use the same options as the sync,"
                + " or run \"lockstep sync\" with these first.",
            String.join(", ", changed));
  }

  /** Throws unless the changes may be written. */
  private void validate(ClassifiedRows changes) {
    boolean keylessRejects = changes.rules().key().isEmpty() && changes.counts().rejected() > 0;
    boolean replacesGroups = !changes.rules().key().isEmpty() && !changes.rules().hasUniqueKey();
    if (changes.count(Action.ABSENT) > 0
        && (keylessRejects || (read == Read.PARTIAL && !replacesGroups))) {
      throw new IllegalStateException(
          "A partial read cannot show that a row was deleted from the source");
    }
    Optional<LockstepException> refusal = refusal(changes.count(Action.ABSENT, Action.DELETE));
    if (refusal.isPresent()) {
      throw refusal.get();
    }
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static Optional<LockstepException> refused(String format, Object... values) {
    return Optional.of(Errors.refused(format, values));
  }

  /**
   * Writes classified rows, unless this guard refuses them. In a table that dlt loaded, the rows
   * become one of dlt's loads, so the transaction must be {@link DltDataset#serialized}.
   */
  public void apply(TableTransaction transaction, ClassifiedRows changes) {
    validate(changes);
    status
        .dlt(context)
        .ifPresentOrElse(
            dlt -> dlt.load(changes, transaction::apply), () -> transaction.apply(changes));
  }
}
