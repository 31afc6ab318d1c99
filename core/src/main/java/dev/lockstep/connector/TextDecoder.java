package dev.lockstep.connector;

/** An engine whose database may store text as plain bytes, without knowing their encoding. */
public interface TextDecoder {
  /** Returns the table with its text read in this encoding, unless the database has its own. */
  SourceTable decode(SourceTable table, String encoding);
}
