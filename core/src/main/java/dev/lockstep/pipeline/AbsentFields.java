package dev.lockstep.pipeline;

/** What a change record means by leaving a field out. */
public enum AbsentFields {
  /** The record is a patch, and the column keeps its value. */
  KEEP,
  /** The writer leaves out what is NULL. */
  CLEAR
}
