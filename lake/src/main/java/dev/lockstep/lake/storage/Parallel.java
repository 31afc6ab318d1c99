package dev.lockstep.lake.storage;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Overlaps the waits of requests to a store. */
public final class Parallel {
  public static final int REQUESTS = 8;

  private Parallel() {}

  /** Does the work for each file, in turn if they are local. */
  public static <R> List<R> overFiles(List<Path> files, Function<Path, R> work) {
    return files.stream().allMatch(Storage::isLocal)
        ? files.stream().map(work).toList()
        : map(files, work);
  }

  /**
   * Returns the results in order, or throws the first failure, only when no work is running any
   * more.
   */
  public static <T, R> List<R> map(List<T> items, Function<T, R> work) {
    if (items.size() < 2) {
      return items.stream().map(work).toList();
    }
    AtomicReference<@Nullable Throwable> failure = new AtomicReference<>();
    ExecutorService threads =
        Executors.newFixedThreadPool(
            Math.min(REQUESTS, items.size()), task -> new Thread(task, "lockstep-request"));
    try {
      List<CompletableFuture<Optional<R>>> results =
          items.stream()
              .map(
                  item ->
                      CompletableFuture.supplyAsync(
                              () ->
                                  failure.get() == null
                                      ? Optional.of(work.apply(item))
                                      : Optional.<R>empty(),
                              threads)
                          .exceptionally(
                              thrown -> {
                                failure.compareAndSet(null, thrown.getCause());
                                return Optional.empty();
                              }))
              .toList();
      List<R> all = results.stream().flatMap(result -> result.join().stream()).toList();
      Throwable first = failure.get();
      if (first instanceof Error error) {
        throw error;
      } else if (first != null) {
        throw (RuntimeException) first;
      }
      return all;
    } finally {
      threads.shutdown();
    }
  }

  public static <T> void each(List<T> items, Consumer<T> work) {
    List<T> unused =
        map(
            items,
            item -> {
              work.accept(item);
              return item;
            });
  }
}
