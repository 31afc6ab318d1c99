package dev.lockstep.cli;

import dev.lockstep.Pipeline;
import dev.lockstep.RunResult;
import dev.lockstep.SyncLoop;
import dev.lockstep.cli.monitor.Metrics;
import dev.lockstep.cli.monitor.MonitorServer;
import dev.lockstep.pipeline.Lookback;
import dev.lockstep.text.Errors;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine.Model.CommandSpec;

/** {@code lockstep sync --every}, which runs until it is told to stop. */
final class SyncService {
  private static final String EVERY = "--every";
  private static final String LISTEN = "--listen";
  private static final String RETAIN = "--retain";

  private SyncService() {}

  static void declare(CommandSpec spec) {
    Flags.withValue(
        spec,
        "INTERVAL",
        "Stay running, and sync again at this interval, such as 5s or 10m.",
        EVERY);
    Flags.withValue(
        spec,
        "[HOST:]PORT",
        "With --every, serve /metrics, /health and the status page. Default host: 127.0.0.1.",
        LISTEN);
    Flags.withValue(
        spec,
        "AGE",
        "With --every, keep the Iceberg and Delta snapshots of this span, such as 12h. Default: the last 100, and those of the last 15 minutes.",
        RETAIN);
  }

  /** Whether --every is given. Throws if another flag contradicts that. */
  static boolean isWanted(CommandSpec spec) {
    boolean wanted = Flags.value(spec, EVERY).isPresent();
    for (String flag : List.of(LISTEN, RETAIN)) {
      if (!wanted && Flags.value(spec, flag).isPresent()) {
        throw Errors.usage("%s needs --every, such as --every 5s.", flag);
      }
    }
    if (wanted && Flags.isOn(spec, "--full-refresh")) {
      throw Errors.usage(
          "--full-refresh would read everything in every round. Run it once, without --every.");
    }
    return wanted;
  }

  static int run(CommandSpec spec, Output plain) {
    Output output = plain.withTimes();
    Duration interval = Lookback.parseDuration(Flags.value(spec, EVERY).orElseThrow(), EVERY);
    Optional<Duration> retain =
        Flags.value(spec, RETAIN).map(text -> Lookback.parseDuration(text, RETAIN));
    StopSignal signal = new StopSignal(output);
    try (signal;
        ConsoleListener listener = ConsoleListener.ofLines(output)) {
      Pipeline pipeline = PipelineFlags.pipeline(spec).listener(listener);
      SyncLoop loop =
          retain.isPresent()
              ? pipeline.syncEvery(interval, retain.get())
              : pipeline.syncEvery(interval);
      output.note(
          "Syncing every %s. A table gets a line when it changes or fails."
              .formatted(Flags.value(spec, EVERY).orElseThrow()));
      Optional<String> address = Flags.value(spec, LISTEN);
      if (address.isEmpty()) {
        loop.run(round -> print(round, output));
      } else {
        runListening(loop, address.get(), output);
      }
    }
    return ExitCode.DONE;
  }

  private static void runListening(SyncLoop loop, String address, Output output) {
    Metrics metrics = new Metrics();
    try (MonitorServer server = MonitorServer.start(address, loop, metrics)) {
      output.note("Listening on " + server.url());
      loop.run(
          round -> {
            round.tables().forEach(metrics::count);
            print(round, output);
          });
    }
  }

  private static void print(RunResult round, Output output) {
    if (output.json()) {
      output.out().println(SyncCommand.json(round).put("time", Output.now()));
    } else {
      round
          .tables()
          .forEach(
              table ->
                  output
                      .out()
                      .println(Output.now() + " " + Output.printable(ResultTables.line(table))));
    }
    output.out().flush();
  }
}
