package dev.lockstep.plan;

import dev.lockstep.engine.Dialect;
import dev.lockstep.types.Column;
import dev.lockstep.types.Kind;

/**
 * How a column is read and compared if dlt has loaded its table. dlt passes every value through
 * Python, so some are stored in another form than a cast in SQL gives.
 */
record DltValues(Dialect source, Dialect destination) {
  /**
   * Returns the column to stage. That is {@code usualStaged}, unless the source must print the
   * value to match what dlt stored.
   */
  Column staged(Column column, Column usualStaged, Column stored) {
    return isPrinted(column, stored)
        ? new Column(usualStaged.name(), destination.stagingType(source.type(stored.type().kind())))
            .with(Column.Trait.PRINTED)
        : usualStaged;
  }

  /**
   * Returns the stored column with traits that make comparisons ignore dlt's different formatting.
   */
  Column compared(Column column, Column stored) {
    Kind kind = stored.type().kind();
    if (kind == Kind.JSON) {
      return stored.with(Column.Trait.NORMALIZED_JSON);
    } else if (kind == Kind.TEXT && column.type().kind() == Kind.UUID) {
      return stored.with(Column.Trait.CASE_INSENSITIVE);
    }
    return kind == Kind.TEXT && isPrinted(column, stored)
        ? stored.with(Column.Trait.PADDED)
        : stored;
  }

  private boolean isPrinted(Column column, Column stored) {
    Kind kind = stored.type().kind();
    // Padding is lost only where the destination stages the source's own type, and casts that.
    boolean losesPadding =
        source.name().equals(destination.name()) && !column.type().sameAs(stored.type());
    return (kind != Kind.TEXT || losesPadding)
        && source.printed(source.quote(column), column.type(), kind).isPresent();
  }
}
