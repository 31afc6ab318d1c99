package dev.lockstep.lake.iceberg;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.TableTransaction;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Message;
import java.io.EOFException;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.jdbc.UncheckedSQLException;

/** Turns the Iceberg library's exceptions into errors for users. */
final class IcebergFailures {
  private IcebergFailures() {}

  static <T> T call(Object place, Supplier<T> work) {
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
      throw TableTransaction.conflict();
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
      throw isOfAvro(e) ? damaged(place, e) : Storage.failure(place, requireNonNull(e.getCause()));
    } catch (ValidationException | IllegalArgumentException | UnsupportedOperationException e) {
      throw new LockstepException(
          LockstepException.Kind.REFUSED,
          "Iceberg refuses %s: %s. Check the table's schema and properties with the tool that wrote it."
              .formatted(place, Message.sensitive(String.valueOf(e.getMessage()))),
          e);
    } catch (RuntimeException e) {
      throw isOfAvro(e) ? damaged(place, e) : e;
    }
  }

  /**
   * Matches by class name because Avro is not a compile-time dependency. A damaged block can also
   * fail with a ZipException or an EOFException during decompression.
   */
  private static boolean isOfAvro(RuntimeException failure) {
    return !(failure instanceof LockstepException)
        && Stream.<Throwable>iterate(failure, Objects::nonNull, Throwable::getCause)
            .anyMatch(
                cause ->
                    cause instanceof ZipException
                        || cause instanceof EOFException
                        || cause.getClass().getName().startsWith("org.apache.avro."));
  }

  private static LockstepException damaged(Object place, RuntimeException failure) {
    return new LockstepException(
        LockstepException.Kind.REFUSED,
        "A manifest of %s is damaged. Restore the .avro files in its metadata folder, or roll it back to an earlier snapshot."
            .formatted(place),
        failure);
  }

  static void run(Object place, Runnable work) {
    call(
        place,
        () -> {
          work.run();
          return place;
        });
  }
}
