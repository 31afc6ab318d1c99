package dev.lockstep.pipeline;

/** What becomes of a value that the destination cannot hold. */
public enum OnBadValue {
  FAIL,
  SET_NULL,
  /** The row is written to a separate quarantine table instead. */
  QUARANTINE;

  /** The advice that ends an error message about a bad value. */
  public static final String NEXT_STEP =
      "Correct the value, give the column a type that holds it, or set on_bad_value.";

  public static final String NOT_FOR_KEYS =
      "A key or a version cannot be set to NULL: correct the value, or set on_bad_value"
          + " to quarantine.";
}
