package dev.lockstep.testing.simulation;

import dev.lockstep.Pipeline;
import dev.lockstep.TableCheck;
import java.util.List;

/** A source that changes by a seed, and the states that its table may be in. Not thread-safe. */
interface Story extends AutoCloseable {
  /** Adds the source and the table's options. */
  Pipeline configure(Pipeline pipeline);

  /** Changes the source, and says how. */
  String change();

  /** Whether the table has yet to be made or altered, which only a sync does. */
  boolean needsSync();

  /** Whether the model cannot go on until a sync has succeeded. */
  boolean awaitsSync();

  /** The commands that mean something for this source. */
  List<Command> commands();

  /** Asserts that the table is as a run would leave it, or after a failure as it was before. */
  void verify(Command command, Command.Ending ending);

  /** Asserts that a check has counted what the model does. */
  void verify(TableCheck check);

  @Override
  void close();
}
