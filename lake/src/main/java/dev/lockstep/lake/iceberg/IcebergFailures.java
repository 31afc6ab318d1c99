package dev.lockstep.lake.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.format.Draft;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Message;
import java.io.UncheckedIOException;
import java.util.function.Supplier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.jdbc.UncheckedSQLException;

/** Words the library's failures for users. */
final class IcebergFailures {
  private IcebergFailures() {}

  static <T> T guard(Object place, Supplier<T> work) {
    try {
      return work.get();
    } catch (UncheckedSQLException | CommitStateUnknownException e) {
      String cause = requireNonNullElse(e.getCause(), e).getMessage();
      throw new LockstepException(
          LockstepException.Kind.TRANSIENT,
          "The catalog of %s failed: %s. Check that it can be reached and written."
              .formatted(place, cause),
          e);
    } catch (AlreadyExistsException e) {
      throw Draft.overtaken();
    } catch (NotFoundException e) {
      if (e.getCause() instanceof LockstepException own) {
        throw own;
      }
      throw new LockstepException(
          LockstepException.Kind.REFUSED,
          "%s lacks a file (%s). Restore it, or drop the table from its catalog. If the warehouse was moved, move it back: Iceberg's paths are absolute."
              .formatted(place, e.getMessage()),
          e);
    } catch (UncheckedIOException e) {
      throw Storage.failure(place, requireNonNull(e.getCause()));
    } catch (ValidationException | IllegalArgumentException | UnsupportedOperationException e) {
      throw new LockstepException(
          LockstepException.Kind.REFUSED,
          "Iceberg refuses %s: %s."
              .formatted(place, Message.sensitive(String.valueOf(e.getMessage()))),
          e);
    }
  }

  static void run(Object place, Runnable work) {
    guard(
        place,
        () -> {
          work.run();
          return place;
        });
  }
}
