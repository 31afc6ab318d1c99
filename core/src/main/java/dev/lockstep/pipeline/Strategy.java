package dev.lockstep.pipeline;

import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import java.util.Arrays;
import java.util.List;

/** How incoming rows change a table. */
public enum Strategy {
  MERGE("merge"),
  DELETE_INSERT("delete+insert"),
  REPLACE("replace"),
  APPEND("append"),
  SCD2("scd2");

  private final String spelling;

  Strategy(String spelling) {
    this.spelling = spelling;
  }

  public static Strategy parse(String text) {
    for (Strategy strategy : values()) {
      if (strategy.spelling.equalsIgnoreCase(text)) {
        return strategy;
      }
    }
    List<String> known = Arrays.stream(values()).map(Strategy::toString).toList();
    throw Errors.usage("\"%s\" is not a strategy. %s", text, Words.suggest(text, known));
  }

  public boolean needsKey() {
    return this != REPLACE && this != APPEND;
  }

  /** True if a stored row is deleted when a complete read does not return it. */
  public boolean deletesAbsentRows() {
    return this == REPLACE || this == SCD2;
  }

  @Override
  public String toString() {
    return spelling;
  }
}
