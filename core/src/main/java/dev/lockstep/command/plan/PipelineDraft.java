package dev.lockstep.command.plan;

import dev.lockstep.text.Json;
import dev.lockstep.text.Secrets;
import dev.lockstep.text.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The text of a pipeline file, as {@code init} prints it. Not thread-safe. */
final class PipelineDraft {
  private static final int WIDTH = 100;

  private final StringBuilder text = new StringBuilder();

  /** Starts the file with its source and destination. Each password is replaced by a variable. */
  PipelineDraft(String source, String destination) {
    comment(
        "",
        "Run \"lockstep plan\" to see what this file would do, then \"lockstep sync\", and \"lockstep check\" to prove it.");
    endpoint("source", source);
    endpoint("destination", destination);
    text.append("\ntables:\n");
  }

  private void endpoint(String name, String url) {
    String variable = name.toUpperCase(Locale.ROOT) + "_PASSWORD";
    String placeholder = "${" + variable + ":-}";
    List<String> variables = new ArrayList<>();
    String shown =
        Pattern.compile("(?<!\\$)" + Pattern.quote(placeholder))
            .matcher(Secrets.replace(escaped(url), placeholder))
            .replaceAll(
                secret -> {
                  variables.add(
                      variables.isEmpty() ? variable : variable + "_" + (variables.size() + 1));
                  return Matcher.quoteReplacement(
                      "${" + variables.get(variables.size() - 1) + ":-}");
                });
    if (!variables.isEmpty()) {
      comment("", "Export " + String.join(" and ", variables) + " before you run it.");
    }
    text.append(name).append(": ").append(Json.write(shown)).append('\n');
  }

  void add(String table, StrategyAdvice advice, Optional<String> query) {
    comment("  ", String.join(" ", advice.reason()));
    entry(table, advice, query).forEach(line -> text.append("  ").append(line).append('\n'));
    text.append('\n');
  }

  /** Adds a comment that says why a table is left out. */
  void leaveOut(String table, String why) {
    comment("  ", "Left out: " + table + ". " + why);
    text.append('\n');
  }

  private static List<String> entry(String table, StrategyAdvice advice, Optional<String> query) {
    // A name with * or ? would be read as a wildcard in the pipeline file.
    String name = table.replaceAll("[*?]", "_");
    List<String> lines =
        new ArrayList<>(List.of(scalar(name) + ":", "  strategy: " + advice.strategy()));
    if (query.isPresent()) {
      lines.add("  query: " + value(query.get()));
    } else if (!name.equals(table)) {
      lines.add("  source_table: " + value(table));
    }
    if (!advice.key().isEmpty()) {
      lines.add("  key: " + list(advice.key()));
    }
    List<String> cursor = advice.cursor();
    if (!cursor.isEmpty()) {
      lines.add(
          "  cursor: "
              + (cursor.size() == 1 && isPlain(cursor.get(0)) ? cursor.get(0) : list(cursor)));
    }
    if (advice.capture() != null) {
      lines.add("  capture: " + advice.capture());
    }
    if (advice.deletes()) {
      lines.add("  deletes: true");
    } else if (!cursor.isEmpty()) {
      lines.add("  # heal: true");
    }
    return lines;
  }

  private void comment(String indent, String words) {
    StringBuilder line = new StringBuilder(indent + "#");
    for (String word : words.split("[\\s\\p{Cc}\\p{Zl}\\p{Zp}]+", -1)) {
      if (line.length() + word.length() >= WIDTH && line.length() > indent.length() + 1) {
        text.append(line).append('\n');
        line = new StringBuilder(indent + "#");
      }
      line.append(' ').append(word);
    }
    text.append(line).append('\n');
  }

  private static String list(List<String> names) {
    return "[" + Sql.list(names, PipelineDraft::value) + "]";
  }

  private static String value(String text) {
    return scalar(escaped(text));
  }

  private static String escaped(String text) {
    return text.replace("${", "$${");
  }

  /** A JSON string is a YAML one too. */
  private static String scalar(String text) {
    return isPlain(text) ? text : Json.write(text);
  }

  private static boolean isPlain(String text) {
    return text.matches("(?i)(?!(null|true|false|yes|no|on|off|y|n)$)[\\p{L}_][\\p{L}\\w-]*");
  }

  @Override
  public String toString() {
    return text.toString().stripTrailing() + "\n";
  }
}
