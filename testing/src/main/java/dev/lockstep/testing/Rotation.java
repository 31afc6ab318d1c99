package dev.lockstep.testing;

import java.lang.reflect.Method;
import java.util.OptionalInt;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedTest;

/**
 * Spreads tests over consecutive commits. {@code ./test} gives every JVM the commit's number as
 * {@code -Dlockstep.rotation}.
 *
 * @param period each test runs once in this many numbers
 * @param offset classes that share their tests and differ in this run different ones on a commit
 */
public record Rotation(int period, int offset) {
  /** Runs a test or a parameterized test's case if it is its turn, or in a {@link FullRun}. */
  public ConditionEvaluationResult evaluate(ExtensionContext test) {
    return FullRun.isOn() ? ConditionEvaluationResult.enabled("full run") : byTurn(test);
  }

  /** As {@link #evaluate}, for tests that are too slow to be all in a full run. */
  public ConditionEvaluationResult byTurn(ExtensionContext test) {
    Method method = test.getTestMethod().orElse(null);
    OptionalInt caseNumber = FullRun.caseNumber(test);
    if (method == null
        || (caseNumber.isEmpty() && method.isAnnotationPresent(ParameterizedTest.class))) {
      return ConditionEvaluationResult.enabled("its cases are decided one by one");
    }
    long number = Long.getLong("lockstep.rotation", 0);
    int wait = commitsUntilTurn(method.getName(), caseNumber.orElse(0), number);
    return wait == 0
        ? ConditionEvaluationResult.enabled("its turn")
        : ConditionEvaluationResult.disabled("runs with -Dlockstep.rotation=" + (number + wait));
  }

  /** Goes by the test's name, so that a new test moves no other. */
  int commitsUntilTurn(String name, int caseNumber, long number) {
    // The remainder of the hash picks a store's table format, and must not pick the turn too.
    return Math.floorMod(name.hashCode() / 6 + caseNumber - offset - number, period);
  }
}
