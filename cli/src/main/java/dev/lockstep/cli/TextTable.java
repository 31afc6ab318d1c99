package dev.lockstep.cli;

import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;

/** A plain-text table with a header and aligned columns. */
final class TextTable {
  private final List<String> header = new ArrayList<>();
  private final List<Boolean> rightAligned = new ArrayList<>();
  private final List<List<String>> rows = new ArrayList<>();

  TextTable left(String... names) {
    return columns(names, false);
  }

  TextTable right(String... names) {
    return columns(names, true);
  }

  private TextTable columns(String[] names, boolean right) {
    for (String name : names) {
      header.add(Output.printable(name));
      rightAligned.add(right);
    }
    return this;
  }

  void add(List<String> cells) {
    rows.add(cells.stream().map(Output::printable).toList());
  }

  void print(PrintWriter out) {
    List<List<String>> lines = new ArrayList<>(rows);
    lines.add(0, header);
    int[] widths = new int[header.size()];
    for (List<String> line : lines) {
      Arrays.setAll(widths, i -> Math.max(widths[i], width(line.get(i))));
    }
    for (List<String> line : lines) {
      StringJoiner text = new StringJoiner("  ");
      for (int i = 0; i < widths.length; i++) {
        String padding = " ".repeat(widths[i] - width(line.get(i)));
        text.add(rightAligned.get(i) ? padding + line.get(i) : line.get(i) + padding);
      }
      out.println(text.toString().stripTrailing());
    }
  }

  private static int width(String text) {
    return text.codePointCount(0, text.length());
  }
}
