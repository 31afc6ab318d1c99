package dev.lockstep.command.plan;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.connector.capture.CaptureSetup;
import dev.lockstep.connector.capture.CapturedTable;
import dev.lockstep.pipeline.CaptureMethod;
import dev.lockstep.pipeline.Option;
import dev.lockstep.read.capture.CaptureTarget;
import dev.lockstep.types.Columns;
import java.util.List;
import java.util.Optional;

/** Asks a source whether it could capture a table's changes for this role. It writes nothing. */
record CaptureOffers(CaptureTarget target, SourceTable table) {
  /**
   * The source's answer for one method.
   *
   * @param notes its warnings if the method is usable, and otherwise what stands in the way
   */
  record Offer(boolean isUsable, List<String> notes) {}

  /** Returns empty if the source does not have the method at all. */
  Optional<Offer> of(CaptureMethod method, List<String> key) {
    CapturedTable captured =
        new CapturedTable(
            table.relation(),
            table.schema(),
            Columns.named(table.schema().columns(), key, Option.KEY),
            0);
    try {
      return target
          .find(method, target.name(), true)
          .map(log -> log.inspect(captured))
          .map(CaptureOffers::offer);
    } catch (LockstepException e) {
      if (e.kind() == LockstepException.Kind.TRANSIENT
          || e.kind() == LockstepException.Kind.LOCKED) {
        throw e;
      }
      return Optional.of(new Offer(false, List.of(e.getMessage())));
    }
  }

  private static Offer offer(CaptureSetup setup) {
    if (setup.obstacle() != null) {
      return new Offer(
          false, List.of("It cannot name this table's rows, because " + setup.obstacle()));
    }
    return setup.problems().isEmpty()
        ? new Offer(true, setup.warnings())
        : new Offer(false, setup.problems());
  }
}
