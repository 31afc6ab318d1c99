package dev.lockstep.merge;

import dev.lockstep.text.Sql;
import java.util.List;

/** What the rules decide for a row that is not simply unchanged. */
public enum Action {
  INSERT,
  UPDATE,
  /** Stays as it is, but for the columns that are owed a backfill. */
  FILL,
  /** Lost to a newer version, or failed {@code update_when}. */
  SKIP,
  /** Differs from the stored row of the same version, in a source of changes. */
  TIE,
  /**
   * Differs from the stored row, which {@code append} never changes. A check also gives it to a row
   * that differs only in columns that an update does not set.
   */
  KEEP,
  /** A marker for a stored row. */
  DELETE,
  /** A marker for a key that is not stored; only its version is remembered. */
  BURY,
  /** A stored row that a complete read of its scope lacks. */
  ABSENT,
  /** A stored row whose key another has too. Only a check gives it; it is mended as absent. */
  EXTRA;

  /** The column of the classified relation that holds the action. */
  public static final String COLUMN = "_lockstep_action";

  /** How SQL spells this action. */
  String code() {
    return "'" + name() + "'";
  }

  /** True for classified rows that have one of these actions. */
  public static String isAny(Action... actions) {
    return COLUMN + " IN (" + Sql.list(List.of(actions), Action::code) + ")";
  }
}
