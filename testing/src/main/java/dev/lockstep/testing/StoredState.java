package dev.lockstep.testing;

/** A table's state as its destination stores it, read without Lockstep. */
public record StoredState(String table, long formatVersion, String text) {}
