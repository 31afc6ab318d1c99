package dev.lockstep.engine;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** The results of two tasks that ran at the same time, each on a session of its own. */
public record Both<A, B>(A first, B second) {
  /** Runs the first task on a new thread of this name, and the second on the caller's. */
  public static <A, B> Both<A, B> run(String thread, Supplier<A> first, Supplier<B> second) {
    CompletableFuture<A> other =
        CompletableFuture.supplyAsync(first, work -> new Thread(work, thread).start());
    B own;
    try {
      own = second.get();
    } finally {
      // Wait even after a failure, because the other thread is still using its session.
      Object unused = other.handle((result, failure) -> thread).join();
    }
    try {
      return new Both<>(other.join(), own);
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
