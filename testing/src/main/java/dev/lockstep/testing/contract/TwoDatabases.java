package dev.lockstep.testing.contract;

import static java.util.Objects.requireNonNull;

import dev.lockstep.testing.TestDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Gives each test a fresh source and destination. The time limit only ends a hang, on a thread of
 * its own because a blocked socket ignores interrupts.
 */
@Timeout(value = 180, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
public abstract class TwoDatabases implements Scenario {
  private final List<TestDatabase> databases = new ArrayList<>();
  private @Nullable Path folder;

  protected abstract TestDatabase newSource(Path folder);

  protected abstract TestDatabase newDestination(Path folder);

  @BeforeEach
  final void createDatabases(@TempDir Path temporary) {
    folder = temporary;
    databases.add(newSource(temporary));
    databases.add(newDestination(temporary));
  }

  @AfterEach
  final void closeDatabases() {
    databases.forEach(TestDatabase::close);
  }

  @Override
  public final TestDatabase source() {
    return databases.get(0);
  }

  @Override
  public final TestDatabase destination() {
    return databases.get(1);
  }

  @Override
  public final TestDatabase anotherSource() {
    TestDatabase another = newSource(folder());
    databases.add(another);
    return another;
  }

  @Override
  public final Path folder() {
    return requireNonNull(folder);
  }
}
