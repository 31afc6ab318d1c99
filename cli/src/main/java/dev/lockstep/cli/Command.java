package dev.lockstep.cli;

import java.util.List;
import picocli.CommandLine.Model.CommandSpec;

/** A subcommand of {@code lockstep}, such as {@code sync}. */
interface Command {
  /** Returns the help text: one line for the list of commands, then any further paragraphs. */
  List<String> description();

  /** Returns example command lines for the help, without the program's name. */
  List<String> examples();

  /** Adds the command's flags and parameters to the spec. */
  default void declare(CommandSpec spec) {
    PipelineFlags.declareForDestination(spec);
  }

  /** Runs with the values that the parser left in the spec, and returns the exit code. */
  int run(CommandSpec spec, Output output);
}
