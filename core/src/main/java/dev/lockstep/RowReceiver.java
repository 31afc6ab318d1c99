package dev.lockstep;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes a table's rows from {@link Pipeline#show}, on the calling thread. */
public interface RowReceiver {
  /** How to understand a column's text. */
  enum Content {
    NUMBER,
    BOOLEAN,
    TEXT
  }

  /** Called once, before any row. */
  void columns(String table, List<String> names, List<Content> contents);

  /** Called for each row, with each value as the destination prints it. */
  void row(List<@Nullable String> values);
}
