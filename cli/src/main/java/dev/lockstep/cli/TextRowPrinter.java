package dev.lockstep.cli;

import dev.lockstep.RowReceiver;
import dev.lockstep.text.Words;
import java.io.PrintWriter;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects rows and prints them as a text table. */
final class TextRowPrinter implements RowReceiver {
  private final TextTable table = new TextTable();
  private int count;

  @Override
  public void columns(String name, List<String> names, List<Content> contents) {
    for (int i = 0; i < names.size(); i++) {
      if (contents.get(i) == Content.NUMBER) {
        table.right(names.get(i));
      } else {
        table.left(names.get(i));
      }
    }
  }

  @Override
  public void row(List<@Nullable String> values) {
    table.add(values.stream().map(Words::key).toList());
    count++;
  }

  int count() {
    return count;
  }

  void print(PrintWriter out) {
    table.print(out);
  }
}
