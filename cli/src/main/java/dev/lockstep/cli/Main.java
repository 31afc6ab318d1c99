package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.Pipeline;
import dev.lockstep.run.DriverWarmUp;
import java.io.BufferedWriter;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** The entry point of {@code lockstep}. */
public final class Main {
  private Main() {}

  public static void main(String[] arguments) {
    List<String> words =
        new ArrayList<>(List.of(HiddenArguments.restore(arguments, System.getenv())));
    words.add(PipelineFlags.DEFAULT_FILE);
    int code;
    DriverWarmUp warmUp = new DriverWarmUp(words);
    try (warmUp) {
      code = run(UnaryOperator.identity(), arguments);
    }
    System.exit(code);
  }

  /**
   * Runs a command line, and returns its exit code.
   *
   * @param setUp adds to the pipeline the settings that have no flag, such as Spark as its engine
   */
  public static int run(UnaryOperator<Pipeline> setUp, String... arguments) {
    // Always write UTF-8, because under cron no locale is set.
    PrintWriter out = writer(FileDescriptor.out);
    PrintWriter err = writer(FileDescriptor.err);
    if (HiddenArguments.exposesSecret(arguments)) {
      err.println(HiddenArguments.WARNING);
      err.flush();
    }
    return new Cli(out, err, setUp).run(HiddenArguments.restore(arguments, System.getenv()));
  }

  private static PrintWriter writer(FileDescriptor descriptor) {
    return new PrintWriter(
        new BufferedWriter(new OutputStreamWriter(new FileOutputStream(descriptor), UTF_8)));
  }
}
