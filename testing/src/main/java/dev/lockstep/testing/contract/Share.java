package dev.lockstep.testing.contract;

import dev.lockstep.testing.FullRun;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import java.util.OptionalInt;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.params.ParameterizedTest;

/**
 * Deals a contract's cases out among several classes, each of which runs one part in every build. A
 * {@link FullRun} runs all cases in all.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(Share.Dealer.class)
public @interface Share {
  /** Counted from 1. */
  int part();

  int of();

  /** Deals by a test's name, so that a new test moves no other. */
  final class Dealer implements ExecutionCondition {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext test) {
      return FullRun.unless(test.getTestMethod().map(method -> takes(test, method)).orElse(true));
    }

    private static boolean takes(ExtensionContext test, Method method) {
      OptionalInt number = FullRun.caseNumber(test);
      boolean holdsCases = number.isEmpty() && method.isAnnotationPresent(ParameterizedTest.class);
      if (holdsCases) {
        return true;
      }
      Share share = test.getRequiredTestClass().getAnnotation(Share.class);
      // The hash's last digits pick a store's table format.
      int turn = method.getName().hashCode() / 6 + number.orElse(0);
      return Math.floorMod(turn, share.of()) + 1 == share.part();
    }
  }
}
