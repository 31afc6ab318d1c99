package dev.lockstep.cloud;

import dev.lockstep.testing.FullRun;
import dev.lockstep.testing.ObjectServer;
import dev.lockstep.testing.TestDatabase;
import dev.lockstep.testing.contract.ColumnDefaultContract;
import dev.lockstep.testing.contract.LiveSourceContract;
import dev.lockstep.testing.contract.RequiredColumnContract;
import dev.lockstep.testing.contract.SyncContract;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/**
 * The contract on an object store. Each test runs in one table format, which its name picks, unless
 * the property {@code lockstep.format} names one that has what the test needs.
 */
abstract class StoreContract extends SyncContract
    implements ColumnDefaultContract, LiveSourceContract, RequiredColumnContract {
  private static final List<String> FORMATS = List.of("iceberg", "delta", "parquet");
  private static final Map<Class<?>, List<String>> FEWER_FORMATS =
      Map.of(
          ColumnDefaultContract.class,
          List.of("iceberg"),
          RequiredColumnContract.class,
          List.of("iceberg", "delta"));

  private final String store;
  private final int shift;
  private String format;
  private boolean hasLiveSource;

  @RegisterExtension final BeforeEachCallback choosing = this::choose;

  @RegisterExtension
  final TestExecutionExceptionHandler naming =
      (test, failure) -> {
        failure.addSuppressed(new AssertionError("This ran with -Dlockstep.format=" + format));
        throw failure;
      };

  /** Stores with different shifts run a test in different formats. */
  StoreContract(String store, int shift) {
    this.store = store;
    this.shift = shift;
  }

  private void choose(ExtensionContext test) {
    Class<?> part = test.getRequiredTestMethod().getDeclaringClass();
    List<String> formats = FEWER_FORMATS.getOrDefault(part, FORMATS);
    // The invocations of a parameterized test take the formats in turn.
    int invocation = FullRun.caseNumber(test).orElse(0);
    int turn = test.getRequiredTestMethod().getName().hashCode() % 6 + invocation + shift;
    String wanted = System.getProperty("lockstep.format", "");
    if (!wanted.isEmpty() && !FORMATS.contains(wanted)) {
      throw new IllegalArgumentException("lockstep.format is one of " + FORMATS);
    }
    format = formats.contains(wanted) ? wanted : formats.get(Math.floorMod(turn, formats.size()));
    hasLiveSource = part == LiveSourceContract.class;
  }

  /** A DuckDB file costs least, but cannot be written while Lockstep reads it. */
  @Override
  protected final TestDatabase newSource(Path folder) {
    return hasLiveSource ? newDestination(folder) : TestDatabase.duckdb(folder);
  }

  @Override
  protected final TestDatabase newDestination(Path folder) {
    return TestDatabase.inStore(format, ObjectServer.of(store).newFolder(), folder);
  }
}
