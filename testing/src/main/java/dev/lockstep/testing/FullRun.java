package dev.lockstep.testing;

import java.util.OptionalInt;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Leaves the slowest tests to a run with {@code -Dlockstep.all}. */
public final class FullRun implements ExecutionCondition {
  private static final Pattern CASE = Pattern.compile("#(\\d+)]$");

  public static boolean isOn() {
    return Boolean.getBoolean("lockstep.all");
  }

  /** Runs a test if every build needs it, or else in a full run. */
  public static ConditionEvaluationResult unless(boolean inEveryBuild) {
    return inEveryBuild || isOn()
        ? ConditionEvaluationResult.enabled("selected")
        : ConditionEvaluationResult.disabled("runs with -Dlockstep.all");
  }

  /** Which case of a parameterized test this is, counted from 1. */
  public static OptionalInt caseNumber(ExtensionContext test) {
    Matcher number = CASE.matcher(test.getUniqueId());
    return number.find() ? OptionalInt.of(Integer.parseInt(number.group(1))) : OptionalInt.empty();
  }

  @Override
  public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext test) {
    int[] kept = test.getRequiredTestMethod().getAnnotation(InFullRun.class).exceptCases();
    OptionalInt number = caseNumber(test);
    return unless(IntStream.of(kept).anyMatch(each -> number.orElse(each) == each));
  }
}
