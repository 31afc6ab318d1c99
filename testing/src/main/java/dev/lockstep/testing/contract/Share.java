package dev.lockstep.testing.contract;

import dev.lockstep.testing.Rotation;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Method;
import org.junit.jupiter.api.extension.ConditionEvaluationResult;
import org.junit.jupiter.api.extension.ExecutionCondition;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * Makes a class run the contract's {@link EveryBuild} tests and one part of the others. The part
 * moves on with each commit, by a {@link Rotation}.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(Share.Dealer.class)
public @interface Share {
  /** Counted from 1. Classes with different parts run different tests on one commit. */
  int part();

  int of();

  /**
   * Whether the {@link EveryBuild} tests rotate too, as other classes run them on these formats.
   */
  boolean rotatesAll() default false;

  /** Decides whether a test runs on this commit. */
  final class Dealer implements ExecutionCondition {
    @Override
    public ConditionEvaluationResult evaluateExecutionCondition(ExtensionContext test) {
      Share share = test.getRequiredTestClass().getAnnotation(Share.class);
      return !share.rotatesAll() && test.getTestMethod().filter(Dealer::isInEveryBuild).isPresent()
          ? ConditionEvaluationResult.enabled("in every build")
          : new Rotation(share.of(), share.part() - 1).evaluate(test);
    }

    private static boolean isInEveryBuild(Method method) {
      return method.isAnnotationPresent(EveryBuild.class)
          || method.getDeclaringClass().isAnnotationPresent(EveryBuild.class);
    }
  }
}
