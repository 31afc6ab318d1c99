package dev.lockstep.lake.files;

import static dev.lockstep.testing.contract.Outcome.sync;

import dev.lockstep.Pipeline;
import dev.lockstep.testing.contract.Outcome;
import java.io.IOException;

/**
 * Runs a story that fits in a line of a test's table. In a file, ¶ ends a line and ⇥ is a tab; "
 * then " starts the next file and the next run.
 */
final class Deliveries {
  private Deliveries() {}

  /** The table t, with options such as {@code key=id version=at}, or with none for "-". */
  static Pipeline table(InboxFolder test, String options) {
    Pipeline table = test.table("t");
    for (String option : options.equals("-") ? new String[0] : options.split(" ")) {
      String[] parts = option.split("=", 2);
      table = table.option(parts[0], parts[1]);
    }
    return table;
  }

  /** Every run but the last must succeed. A file that starts with a brace is JSON Lines. */
  static Outcome run(InboxFolder test, String options, String files) throws IOException {
    String[] texts = files.split(" then ");
    for (int day = 1; ; day++) {
      String text = texts[day - 1].replace('¶', '\n').replace('⇥', '\t');
      test.write("t/" + day + (text.startsWith("{") ? ".jsonl" : ".csv"), text + "\n");
      Outcome outcome = sync(table(test, options));
      if (day == texts.length) {
        return outcome;
      }
      outcome.succeeded();
    }
  }
}
