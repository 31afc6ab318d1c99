package dev.lockstep.cloud.azure;

import com.azure.core.exception.ClientAuthenticationException;
import com.azure.storage.blob.models.BlobStorageException;
import dev.lockstep.LockstepException;
import dev.lockstep.lake.stores.ObjectStoreException;
import java.util.function.Supplier;

/**
 * Classifies the SDK's exceptions. Only the error code is shown, because the service's message may
 * quote a request signature.
 */
final class AzureFailures {
  private AzureFailures() {}

  static <T> T guard(Supplier<T> request) {
    try {
      return request.get();
    } catch (BlobStorageException e) {
      String code = e.getErrorCode() == null ? "" : e.getErrorCode().toString();
      throw new ObjectStoreException(
          kind(e.getStatusCode(), code), ("HTTP " + e.getStatusCode() + " " + code).strip());
    } catch (ObjectStoreException | LockstepException e) {
      throw e;
    } catch (RuntimeException e) {
      // A broken connection surfaces as many exception types, from the JDK, Reactor and the XML
      // parser.
      throw e instanceof ClientAuthenticationException
              || e.getClass().getName().contains(".msal4j.")
          ? new ObjectStoreException(
              ObjectStoreException.Kind.DENIED,
              String.valueOf(e.getMessage()).lines().findFirst().orElse(""))
          : ObjectStoreException.unanswered(e);
    }
  }

  private static ObjectStoreException.Kind kind(int status, String code) {
    return switch (code) {
      case "ContainerNotFound", "FilesystemNotFound" -> ObjectStoreException.Kind.NO_BUCKET;
      case "BlobAlreadyExists", "PathAlreadyExists", "DirectoryIsNotEmpty", "DirectoryNotEmpty" ->
          ObjectStoreException.Kind.PRECONDITION_FAILED;
      // Another upload to the same name discarded this upload's blocks, or this one was already
      // completed.
      case "InvalidBlockList" -> ObjectStoreException.Kind.MISSING;
      case "Md5Mismatch", "PendingCopyOperation" -> ObjectStoreException.Kind.OUTCOME_UNKNOWN;
      default -> ObjectStoreException.Kind.of(status);
    };
  }
}
