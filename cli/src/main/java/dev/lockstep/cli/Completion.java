package dev.lockstep.cli;

import static java.util.Objects.requireNonNull;

import dev.lockstep.pipeline.Option;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** Prints the completion script for bash and zsh, from the commands' own declarations. */
public final class Completion {
  private Completion() {}

  public static void main(String[] arguments) {
    CommandSpec root = CommandSpec.create().name("lockstep").mixinStandardHelpOptions(true);
    Cli.commands()
        .forEach(
            (name, command) -> {
              CommandSpec spec = group(root, name.split(" "));
              Cli.declare(command, spec);
              offerChoices(spec);
            });
    System.out.print(AutoComplete.bash("lockstep", new CommandLine(root)));
  }

  /** Returns the subcommand that the words name, and adds it if it does not exist yet. */
  private static CommandSpec group(CommandSpec root, String[] words) {
    CommandSpec spec = root;
    for (String word : words) {
      if (!spec.subcommands().containsKey(word)) {
        spec.addSubcommand(word, CommandSpec.create());
      }
      spec = requireNonNull(spec.subcommands().get(word)).getCommandSpec();
    }
    return spec;
  }

  private static void offerChoices(CommandSpec spec) {
    for (Option option : Option.values()) {
      OptionSpec flag = spec.findOption(PipelineFlags.names(option)[0]);
      if (flag != null && !option.choices().isEmpty()) {
        spec.remove(flag);
        // The script keeps the choices in a variable that is named after the label.
        spec.addOption(
            flag.toBuilder()
                .paramLabel(option.name())
                .completionCandidates(option.choices())
                .build());
      }
    }
  }
}
