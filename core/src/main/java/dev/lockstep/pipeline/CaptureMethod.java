package dev.lockstep.pipeline;

import java.util.Locale;

/** How a sync learns which rows have changed, if it has no cursor. */
public enum CaptureMethod {
  /** From the source's log, which also shows deletes. */
  LOG,
  /** From the transaction id that PostgreSQL keeps in each row. */
  XMIN;

  /** The value as a pipeline file spells it. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
