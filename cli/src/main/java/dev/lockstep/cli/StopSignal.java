package dev.lockstep.cli;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Turns SIGTERM and Ctrl-C into an interrupt of the thread that created it, and ends the process
 * with code 0 once that thread has closed it.
 */
final class StopSignal implements AutoCloseable {
  /** Shorter than the 30 seconds after which Kubernetes kills a process. */
  private static final Duration GRACE = Duration.ofSeconds(20);

  private final CountDownLatch closed = new CountDownLatch(1);
  private final Thread hook;

  StopSignal(Output output) {
    Thread worker = Thread.currentThread();
    hook = new Thread(() -> stop(worker, output), "lockstep-stop");
    Runtime.getRuntime().addShutdownHook(hook);
  }

  private void stop(Thread worker, Output output) {
    worker.interrupt();
    try {
      output.note(
          closed.await(GRACE.toSeconds(), TimeUnit.SECONDS)
              ? "Stopped."
              : "Stopped without waiting for a server that does not answer. Each table holds its last commit.");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    // Otherwise the JVM would exit with 128 plus the signal's number.
    Runtime.getRuntime().halt(ExitCode.DONE);
  }

  @Override
  public void close() {
    closed.countDown();
    try {
      Runtime.getRuntime().removeShutdownHook(hook);
    } catch (IllegalStateException ignored) {
      // The hook is running, and ends the process.
    }
  }
}
