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
  /** Lists, structs and maps. Another engine receives a plain list as one, and the rest as JSON. */
  NESTED,
  /** A type of one engine's own, which another engine receives as its text. */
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
  public boolean isMoment() {
    return this == DATE || this == TIMESTAMP || this == TIMESTAMPTZ;
  }

  /** Whether its values have one order, in which no NaN stands apart. */
  public boolean sortsPlainly() {
    return isExactNumber() || isMoment() || this == TEXT || this == UUID;
  }

  /** Whether the engines' {@code =} is missing for it, or calls different values equal. */
  public boolean hasLooseEquality() {
    return this == INTERVAL || this == JSON || this == NESTED || this == OTHER;
  }
}
