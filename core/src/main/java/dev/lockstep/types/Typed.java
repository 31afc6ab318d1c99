package dev.lockstep.types;

/** An SQL expression and the type of its values. */
public record Typed(String sql, ColumnType type) {}
