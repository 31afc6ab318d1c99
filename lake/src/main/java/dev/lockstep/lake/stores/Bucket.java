package dev.lockstep.lake.stores;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.Waiting;
import dev.lockstep.lake.stores.ObjectStore.Condition;
import dev.lockstep.lake.stores.ObjectStore.Depth;
import dev.lockstep.lake.stores.ObjectStore.Entry;
import dev.lockstep.lake.stores.ObjectStore.Head;
import dev.lockstep.lake.stores.ObjectStore.Page;
import dev.lockstep.lake.stores.ObjectStore.Range;
import dev.lockstep.text.Errors;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A store's requests with bounded retries, and with failures worded for users. Thread-safe. */
final class Bucket {
  static final int PAGE = 1000;

  private static final int ATTEMPTS = 5;
  private static final int FIRST_PAUSE_MILLIS = 100;

  private final BucketUrl url;
  private final ObjectStore store;
  private volatile boolean provenConditional;

  Bucket(BucketUrl url, ObjectStore store) {
    this.url = url;
    this.store = store;
  }

  BucketUrl url() {
    return url;
  }

  /** Waits longer after each attempt, and by chance, so that racers fall out of step. */
  static void backOff(int attempt) {
    int most = FIRST_PAUSE_MILLIS << Math.min(attempt, ATTEMPTS);
    Waiting.pause(Duration.ofMillis(ThreadLocalRandom.current().nextInt(most / 4, most)));
  }

  /**
   * Sends a request that may be repeated; empty if its object is missing or its condition unmet.
   */
  <T> Optional<T> send(String verb, String key, Function<ObjectStore, T> request) {
    for (int attempt = 1; ; attempt++) {
      try {
        return Optional.of(request.apply(store));
      } catch (StoreFailure e) {
        if (e.kind() == StoreFailure.Kind.MISSING || e.kind() == StoreFailure.Kind.UNMET) {
          return Optional.empty();
        } else if (e.kind() != StoreFailure.Kind.UNSURE || attempt == ATTEMPTS) {
          throw worded(verb, key, e);
        }
        backOff(attempt);
      }
    }
  }

  /** The same for a request with no result; says whether it was carried out. */
  boolean run(String verb, String key, Consumer<ObjectStore> request) {
    return send(
            verb,
            key,
            to -> {
              request.accept(to);
              return true;
            })
        .isPresent();
  }

  private LockstepException worded(String verb, String key, StoreFailure failure) {
    String start = "Cannot %s %s/%s (%s). ".formatted(verb, url, key, failure.getMessage());
    return new LockstepException(
        failure.kind() == StoreFailure.Kind.UNSURE
            ? LockstepException.Kind.TRANSIENT
            : LockstepException.Kind.FAILED,
        start
            + switch (failure.kind()) {
              case UNSURE -> "Check the network and the store's endpoint.";
              case DENIED -> "Check the credentials, and that they allow this.";
              case NO_BUCKET -> "Check the name of the bucket or container; Lockstep creates none.";
              default -> "Check the name, the region and the store's endpoint.";
            },
        failure);
  }

  Optional<Entry> entry(String key) {
    return head(key).map(Head::entry);
  }

  private Optional<Head> head(String key) {
    return send("read", key, to -> to.head(key));
  }

  /** Each page is fetched when it is reached. A page may be empty although more follow. */
  Stream<Page> pages(String prefix, Depth depth, int most) {
    Function<@Nullable String, Page> page =
        start ->
            send("list", prefix, to -> to.list(prefix, depth, most, start))
                .orElseThrow(
                    () ->
                        worded(
                            "list",
                            prefix,
                            new StoreFailure(StoreFailure.Kind.NO_BUCKET, "not found")));
    return Stream.iterate(
            Optional.of(page.apply(null)),
            Optional::isPresent,
            last -> last.map(Page::next).map(page))
        .map(Optional::orElseThrow);
  }

  /** Empty if there is no such object, or no longer that version of it. */
  Optional<Range> get(String key, long from, int length, @Nullable String version) {
    return send(
        "read",
        key,
        to -> {
          Range range = to.get(key, from, length, version);
          long due = Math.min(length, range.entry().bytes() - from);
          if (version != null && !version.equals(range.entry().version())) {
            throw new StoreFailure(StoreFailure.Kind.UNMET, "another version");
          } else if (range.bytes().remaining() != due) {
            throw new StoreFailure(
                StoreFailure.Kind.UNSURE, range.bytes().remaining() + " of " + due + " bytes came");
          }
          return range;
        });
  }

  /**
   * Writes an object that has this version, or with null one that does not exist.
   *
   * @return its new version; empty if another writer came first
   */
  Optional<String> put(String key, byte[] bytes, @Nullable String version) {
    Condition condition = condition(version);
    return write(key, condition, to -> to.put(key, bytes, condition));
  }

  static Condition condition(@Nullable String version) {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return new Condition(
        version, new UUID(random.nextLong(), System.nanoTime() ^ random.nextLong()).toString());
  }

  /**
   * A write whose reply was lost fails its own condition when it is repeated, so the object's mark
   * decides. If another's mark has replaced a version, this write may have come between.
   */
  Optional<String> write(String key, Condition condition, Function<ObjectStore, String> request) {
    AtomicInteger attempts = new AtomicInteger();
    Optional<String> written =
        send(
            "write",
            key,
            to -> {
              attempts.incrementAndGet();
              return request.apply(to);
            });
    if (written.isPresent()) {
      return written;
    }
    Optional<Head> own = head(key).filter(found -> condition.mark().equals(found.mark()));
    if (own.isEmpty() && attempts.get() > 1) {
      throw Errors.passing(
          "The reply to a write of %s/%s was lost, and another writer has written it too.",
          url, key);
    }
    return own.map(found -> found.entry().version());
  }

  /**
   * Refuses a store that would let two writers both commit, by trying it on an object of this
   * run's.
   */
  void requireConditions(String key, byte[] content) {
    for (String version : provenConditional ? List.<String>of() : List.of("", "0".repeat(32))) {
      Condition unmet = condition(version.isEmpty() ? null : version);
      if (send("write", key, to -> to.put(key, content, unmet)).isPresent()) {
        run("delete", key, to -> to.delete(key, null));
        throw Errors.refused(
            "The store of %s ignores %s, so two writers could both commit. Use one that has conditional writes.",
            url, version.isEmpty() ? "If-None-Match" : "If-Match");
      }
    }
    provenConditional = true;
  }

  void close() {
    store.close();
  }
}
