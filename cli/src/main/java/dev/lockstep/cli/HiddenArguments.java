package dev.lockstep.cli;

import dev.lockstep.text.Secrets;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Restores the arguments that the launcher moved into environment variables, so that passwords in
 * URLs do not show in the process list.
 */
final class HiddenArguments {
  static final String WARNING =
      "warning: A URL on the command line holds a secret, which other users can see with ps. Use a variable such as PGPASSWORD, MYSQL_PWD or CLICKHOUSE_PASSWORD, or a pipeline file with ${VARIABLE}.";

  private static final String PLACEHOLDER = "***";
  private static final String VARIABLE = "LOCKSTEP_ARGUMENT_";

  private HiddenArguments() {}

  /** Returns the arguments as the user typed them. */
  static String[] restore(String[] arguments, Map<String, String> environment) {
    return IntStream.range(0, arguments.length)
        .mapToObj(
            i ->
                arguments[i].equals(PLACEHOLDER)
                    ? environment.getOrDefault(VARIABLE + i, PLACEHOLDER)
                    : arguments[i])
        .toArray(String[]::new);
  }

  /** True if a secret is still visible in the process list, as happens under spark-submit. */
  static boolean exposesSecret(String[] arguments) {
    return Stream.of(arguments)
        .filter(argument -> argument.contains("://") || argument.contains("jdbc:"))
        .anyMatch(url -> !Secrets.find(url).isEmpty());
  }
}
