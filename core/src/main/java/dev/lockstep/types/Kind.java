package dev.lockstep.types;

import java.util.UUID;

/** The families of column types that Lockstep tells apart. */
public enum Kind {
  BOOLEAN,
  SMALLINT,
  INTEGER,
  BIGINT,
  DECIMAL,
  REAL,
  DOUBLE,
  TEXT,
  BYTES,
  DATE,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
  INTERVAL,
  UUID,
  JSON,
  /**
   * Lists, structs and maps. Another engine receives a plain list as a list, and everything else as
   * JSON.
   */
  NESTED,
  /** A type that is specific to one engine. Another engine receives it as text. */
  OTHER;

  public boolean isInteger() {
    return this == SMALLINT || this == INTEGER || this == BIGINT;
  }

  public boolean isExactNumber() {
    return isInteger() || this == DECIMAL;
  }

  public boolean isFloat() {
    return this == REAL || this == DOUBLE;
  }

  public boolean isNumber() {
    return isExactNumber() || isFloat();
  }

  /** A date, or a date and time. */
  public boolean isDateOrTimestamp() {
    return this == DATE || this == TIMESTAMP || this == TIMESTAMPTZ;
  }

  /**
   * True if ordinary comparisons give its values a total order. Floats do not qualify, because of
   * NaN.
   */
  public boolean hasTotalOrder() {
    return isExactNumber() || isDateOrTimestamp() || this == TEXT || this == UUID;
  }

  /** True if engines either have no {@code =} for this kind, or treat different values as equal. */
  public boolean hasLooseEquality() {
    return this == INTERVAL || this == JSON || this == NESTED || this == OTHER;
  }
}
