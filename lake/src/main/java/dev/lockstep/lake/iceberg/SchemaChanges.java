package dev.lockstep.lake.iceberg;

import dev.lockstep.lake.format.Draft;
import dev.lockstep.lake.format.Field;
import dev.lockstep.text.Errors;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** Adds, widens and drops columns within a transaction. */
record SchemaChanges(Transaction transaction) {
  void add(Field column) {
    transaction
        .updateSchema()
        .addColumn(null, column.name(), IcebergTypes.type(column, new AtomicInteger()))
        .commit();
  }

  /**
   * Promotes a column if Iceberg allows that, or else puts a new one in its place.
   *
   * @return whether the table's files still hold the column
   */
  boolean widen(Field column) {
    Schema schema = transaction.table().schema();
    Types.NestedField old = schema.findField(column.storage().id());
    Type.PrimitiveType wide = IcebergTypes.type(column, new AtomicInteger()).asPrimitiveType();
    if (TypeUtil.isPromotionAllowed(old.type(), wide)) {
      transaction.updateSchema().updateColumn(old.name(), wide).commit();
      return true;
    }
    if (isReferredTo(old.fieldId())) {
      throw Errors.refused(
          "The source needs the column \"%s\" to be %s, and Iceberg cannot make that of %s in a column that identifies, sorts or partitions the table. Load into a new table.",
          old.name(), wide, old.type());
    }
    transaction.updateSchema().deleteColumn(old.name()).commit();
    UpdateSchema update = transaction.updateSchema().allowIncompatibleChanges();
    update =
        old.isRequired()
            ? update.addRequiredColumn(null, old.name(), wide, old.doc())
            : update.addColumn(null, old.name(), wide, old.doc());
    if (old.writeDefault() != null) {
      update.updateColumnDefault(old.name(), converted(old, wide));
    }
    int position = schema.columns().indexOf(old);
    (position == 0
            ? update.moveFirst(old.name())
            : update.moveAfter(old.name(), schema.columns().get(position - 1).name()))
        .commit();
    return false;
  }

  void drop(String column) {
    if (isReferredTo(transaction.table().schema().asStruct().field(column).fieldId())) {
      throw Draft.undroppable(column);
    }
    transaction.updateSchema().deleteColumn(column).commit();
  }

  private static Literal<?> converted(Types.NestedField old, Type wide) {
    String text = IcebergValues.boundText(old.type(), old.writeDefault());
    return Expressions.lit(IcebergValues.bound(wide, text).orElseThrow());
  }

  private boolean isReferredTo(int id) {
    Table table = transaction.table();
    return table.schema().identifierFieldIds().contains(id)
        || table.specs().values().stream().anyMatch(spec -> !spec.getFieldsBySourceId(id).isEmpty())
        || table.sortOrder().fields().stream().anyMatch(field -> field.sourceId() == id);
  }
}
