package dev.lockstep.cli;

import java.util.List;
import picocli.CommandLine.Model.CommandSpec;

/** One subcommand. */
interface Command {
  /** Its help: a line for the list of commands, then any further paragraphs. */
  List<String> description();

  /** Command lines to copy, without the program's name. */
  List<String> examples();

  /** Adds its flags and parameters. */
  default void declare(CommandSpec spec) {
    PipelineFlags.declareForDestination(spec);
  }

  /** Runs with the values that the parser left in the spec, and returns the exit code. */
  int run(CommandSpec spec, Output output);
}
