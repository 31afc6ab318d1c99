package dev.lockstep.types;

/** An SQL expression and the type of its values. */
public record TypedExpression(String sql, ColumnType type) {}
