package dev.lockstep.pipeline;

/** What a change record means by leaving a field out. */
public enum AbsentFields {
  /** The record is a patch, and the column keeps its value. */
  KEEP,
  /** The program that wrote the record omits NULL fields, so the column becomes NULL. */
  CLEAR
}
