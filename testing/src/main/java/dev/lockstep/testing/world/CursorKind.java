package dev.lockstep.testing.world;

/** How a source table shows that a row is new or has changed. */
enum CursorKind {
  /** The cursor is the id, so only inserts move it. */
  ID,
  /** Every insert and update takes the next value of a counter. */
  COUNTER,
  /** Seconds since 1970, from the application's clock. */
  EPOCH,
  /** The server's time, with a zone. */
  TIME,
  /** The server's time, without a zone. */
  LOCAL_TIME;

  String column() {
    return this == ID ? "id" : "stamp";
  }

  boolean isTime() {
    return this == TIME || this == LOCAL_TIME;
  }
}
