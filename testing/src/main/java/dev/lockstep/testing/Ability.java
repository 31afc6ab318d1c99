package dev.lockstep.testing;

/**
 * Something that a contract case needs, and that a database may {@link TestDatabase#lacks lack}.
 */
public enum Ability {
  /** A float can be NaN or infinite. */
  NAN,

  /** A time can be {@code infinity}. */
  INFINITE_TIMES,

  INDEXES,

  /** A sync can turn a stored column of another type into text. */
  CHANGE_TO_TEXT,

  /** A sync can turn a stored date into a timestamp. */
  CHANGE_TO_TIMESTAMP,

  /** A sync can give a stored decimal more places. */
  CHANGE_OF_SCALE
}
