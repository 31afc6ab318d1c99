package dev.lockstep.lake.files.input;

/** A way to write numbers or dates that differs by country. The table state stores these names. */
public enum Convention {
  POINT("a decimal point"),
  COMMA("a decimal comma"),
  DAY_FIRST("the day first"),
  MONTH_FIRST("the month first");

  private final String description;

  Convention(String description) {
    this.description = description;
  }

  public String description() {
    return description;
  }

  public Convention opposite() {
    return switch (this) {
      case POINT -> COMMA;
      case COMMA -> POINT;
      case DAY_FIRST -> MONTH_FIRST;
      case MONTH_FIRST -> DAY_FIRST;
    };
  }
}
