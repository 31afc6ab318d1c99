package dev.lockstep.cloud.azure;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.http.rest.PagedResponse;
import com.azure.core.util.BinaryData;
import com.azure.core.util.Context;
import com.azure.storage.blob.BlobContainerClient;
import com.azure.storage.blob.models.BlobDownloadContentResponse;
import com.azure.storage.blob.models.BlobDownloadHeaders;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobItemProperties;
import com.azure.storage.blob.models.BlobListDetails;
import com.azure.storage.blob.models.BlobProperties;
import com.azure.storage.blob.models.BlobRange;
import com.azure.storage.blob.models.BlobRequestConditions;
import com.azure.storage.blob.models.BlobStorageException;
import com.azure.storage.blob.models.CopyStatusType;
import com.azure.storage.blob.models.DownloadRetryOptions;
import com.azure.storage.blob.models.ListBlobsOptions;
import com.azure.storage.blob.options.BlockBlobCommitBlockListOptions;
import com.azure.storage.blob.options.BlockBlobSimpleUploadOptions;
import com.azure.storage.blob.options.BlockBlobStageBlockOptions;
import com.azure.storage.blob.specialized.BlockBlobClient;
import dev.lockstep.cloud.Requests;
import dev.lockstep.lake.stores.ObjectStore;
import dev.lockstep.lake.stores.ObjectStoreException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * An Azure container. Data Lake directories appear in the Blob API as empty blobs with a marker in
 * their metadata, as do the folders that Hadoop creates in a plain storage account.
 */
record AzureStore(BlobContainerClient container) implements ObjectStore {
  private static final Duration COPY_POLL = Duration.ofMillis(250);
  private static final Duration COPY_TIMEOUT = Duration.ofMinutes(10);

  private BlockBlobClient blob(String key) {
    return container.getBlobClient(key).getBlockBlobClient();
  }

  private static boolean isFolder(@Nullable Map<String, String> metadata) {
    return Requests.metadataValue(metadata, "hdi_isfolder")
        .filter("true"::equalsIgnoreCase)
        .isPresent();
  }

  @Override
  public Head head(String key) {
    BlobProperties found = AzureFailures.guard(() -> blob(key).getProperties());
    if (isFolder(found.getMetadata())) {
      throw new ObjectStoreException(ObjectStoreException.Kind.MISSING, "a folder");
    }
    return new Head(
        new Entry(
            key,
            found.getBlobSize(),
            found.getLastModified().toInstant(),
            Requests.version(found.getETag())),
        Requests.metadataValue(found.getMetadata(), WRITE_ID).orElse(null));
  }

  @Override
  public Page list(String prefix, Depth depth, int pageSize, @Nullable String start) {
    ListBlobsOptions options =
        new ListBlobsOptions()
            .setPrefix(prefix)
            .setMaxResultsPerPage(pageSize)
            .setDetails(new BlobListDetails().setRetrieveMetadata(true));
    PagedResponse<BlobItem> page =
        AzureFailures.guard(
            () ->
                (depth == Depth.CHILDREN
                        ? container.listBlobsByHierarchy("/", options, null)
                        : container.listBlobs(options, null))
                    .iterableByPage(start, pageSize)
                    .iterator()
                    .next());
    List<Entry> objects = new ArrayList<>();
    List<String> folders = new ArrayList<>();
    for (BlobItem item : page.getValue()) {
      String key = item.getName();
      if (key.endsWith("/") || isFolder(item.getMetadata())) {
        folders.add(key.endsWith("/") ? key : key + "/");
      } else {
        BlobItemProperties blob = item.getProperties();
        objects.add(
            new Entry(
                key,
                blob.getContentLength(),
                blob.getLastModified().toInstant(),
                Requests.version(blob.getETag())));
      }
    }
    String next = page.getContinuationToken();
    return new Page(objects, folders, next == null || next.isEmpty() ? null : next);
  }

  @Override
  public Range get(String key, long from, int length, @Nullable String version) {
    return AzureFailures.guard(
        () -> {
          try {
            BlobDownloadContentResponse found =
                blob(key)
                    .downloadContentWithResponse(
                        new DownloadRetryOptions().setMaxRetryRequests(0),
                        new BlobRequestConditions().setIfMatch(Requests.etag(version)),
                        new BlobRange(from, (long) length),
                        false,
                        null,
                        Context.NONE);
            BlobDownloadHeaders reply = found.getDeserializedHeaders();
            return new Range(
                new Entry(
                    key,
                    Requests.size(reply.getContentRange(), reply.getContentLength()),
                    reply.getLastModified().toInstant(),
                    Requests.version(reply.getETag())),
                ByteBuffer.wrap(found.getValue().toBytes()));
          } catch (BlobStorageException e) {
            if (e.getStatusCode() != Requests.NO_SUCH_RANGE) {
              throw e;
            }
            return Requests.emptyRange(head(key));
          }
        });
  }

  private static BlobRequestConditions conditions(Condition condition) {
    return condition.version() == null
        ? new BlobRequestConditions().setIfNoneMatch("*")
        : new BlobRequestConditions().setIfMatch(Requests.etag(condition.version()));
  }

  @Override
  public String put(String key, byte[] bytes, Condition condition) {
    BlockBlobSimpleUploadOptions upload =
        new BlockBlobSimpleUploadOptions(BinaryData.fromBytes(bytes))
            .setContentMd5(Requests.md5(bytes))
            .setMetadata(Map.of(WRITE_ID, condition.writeId()))
            .setRequestConditions(conditions(condition));
    return Requests.version(
        AzureFailures.guard(() -> blob(key).uploadWithResponse(upload, null, Context.NONE))
            .getValue()
            .getETag());
  }

  /** Uploads need no abort, because Azure drops uncommitted blocks after a week. */
  @Override
  public Upload upload(String key, Condition condition) {
    return new Upload() {
      /**
       * Returns a block id. All ids of a blob must have the same length, and differ from other
       * uploads' ids.
       */
      private String block(int part) {
        return Base64.getEncoder()
            .encodeToString(
                String.format(Locale.ROOT, "%s-%05d", condition.writeId(), part).getBytes(UTF_8));
      }

      @Override
      public void put(int part, byte[] bytes) {
        AzureFailures.guard(
            () ->
                blob(key)
                    .stageBlockWithResponse(
                        new BlockBlobStageBlockOptions(block(part), BinaryData.fromBytes(bytes))
                            .setContentMd5(Requests.md5(bytes)),
                        null,
                        Context.NONE));
      }

      @Override
      public String complete(int parts) {
        BlockBlobCommitBlockListOptions all =
            new BlockBlobCommitBlockListOptions(
                    IntStream.range(0, parts).mapToObj(this::block).toList())
                .setMetadata(Map.of(WRITE_ID, condition.writeId()))
                .setRequestConditions(conditions(condition));
        return Requests.version(
            AzureFailures.guard(
                    () -> blob(key).commitBlockListWithResponse(all, null, Context.NONE))
                .getValue()
                .getETag());
      }

      @Override
      public void abort() {}
    };
  }

  @Override
  public void abortUploads(String prefix, Predicate<String> keys) {}

  /** Within one account, the request's credentials also authorize reading the source. */
  @Override
  public void copy(String from, String to) {
    CopyStatusType status =
        AzureFailures.guard(
            () ->
                blob(to)
                    .beginCopy(blob(from).getBlobUrl(), COPY_POLL)
                    .waitForCompletion(COPY_TIMEOUT)
                    .getValue()
                    .getCopyStatus());
    if (status != CopyStatusType.SUCCESS) {
      throw new ObjectStoreException(
          ObjectStoreException.Kind.OUTCOME_UNKNOWN, "the copy ended as " + status);
    }
  }

  @Override
  public void delete(String key, @Nullable String version) {
    AzureFailures.guard(
        () ->
            blob(key)
                .deleteWithResponse(
                    null,
                    new BlobRequestConditions().setIfMatch(Requests.etag(version)),
                    null,
                    Context.NONE));
  }

  /** Azure rejects the request if the directory is not empty. */
  @Override
  public void deleteFolder(String key) {
    if (isFolder(AzureFailures.guard(() -> blob(key).getProperties()).getMetadata())) {
      delete(key, null);
    }
  }

  @Override
  public void close() {}
}
