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

/** Runs object store requests in parallel, to hide their latency. */
public final class Parallel {
  public static final int REQUESTS = 8;

  private Parallel() {}

  /** Applies the work to each file: sequentially if all are local, and otherwise in parallel. */
  public static <R> List<R> overFiles(List<Path> files, Function<Path, R> work) {
    return files.stream().allMatch(Storage::isLocal)
        ? files.stream().map(work).toList()
        : map(files, work);
  }

  /**
   * Applies the work in parallel. Waits until all of it has stopped, and then returns the results
   * in order or throws the first failure.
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
