package dev.lockstep;

import java.util.List;
import java.util.function.Consumer;

/**
 * Syncs a pipeline's tables again and again, over connections that stay open.
 *
 * <pre>{@code
 * Pipeline.load(Path.of("lockstep.yaml"))
 *     .syncEvery(Duration.ofSeconds(5))
 *     .run(round -> System.out.println(round.tables()));
 * }</pre>
 *
 * <p>A table that fails is tried again after a growing pause, and the others go on meanwhile. The
 * methods that describe the tables answer from memory, and any thread may call them during {@link
 * #run}. Only Lockstep implements it.
 */
public interface SyncLoop {
  /**
   * Syncs until the thread is interrupted. Each open commit is then finished or abandoned, and the
   * method returns with the interrupt still set. It can be called once.
   *
   * @param rounds is called on this thread after each round that changed or failed, with only the
   *     tables that did
   * @throws LockstepException on wrong usage
   */
  void run(Consumer<RunResult> rounds);

  /** The tables that the loop has met, and the wildcards that it cannot list at present. */
  List<TableStatus> status();

  /** Each table's latest runs that changed or failed, newest first. */
  List<SyncResult> history();

  /** Each table's latest checks, newest first. A new check appears within about 30 seconds. */
  List<TableCheck> pastChecks();
}
