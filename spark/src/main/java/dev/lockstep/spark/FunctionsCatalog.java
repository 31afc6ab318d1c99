package dev.lockstep.spark;

import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.analysis.NoSuchFunctionException;
import org.apache.spark.sql.connector.catalog.FunctionCatalog;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.functions.BoundFunction;
import org.apache.spark.sql.connector.catalog.functions.ScalarFunction;
import org.apache.spark.sql.connector.catalog.functions.UnboundFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Makes {@link ValueText} callable from SQL. Unlike a UDF, a catalog function is told the types of
 * its arguments.
 */
public final class FunctionsCatalog implements FunctionCatalog {
  static final String NAME = "_lockstep_functions";

  /** The SQL function that formats its argument as text. */
  static final String TEXT = NAME + ".text";

  /** The SQL function that parses its first argument into the type of its second. */
  static final String VALUE = NAME + ".value";

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {}

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Identifier[] listFunctions(String[] namespace) {
    return new Identifier[] {Identifier.of(namespace, "text"), Identifier.of(namespace, "value")};
  }

  @Override
  public UnboundFunction loadFunction(Identifier function) throws NoSuchFunctionException {
    if (!function.name().matches("text|value")) {
      throw new NoSuchFunctionException(function);
    }
    return new Unbound(function.name());
  }

  private record Unbound(@Override String name) implements UnboundFunction {
    @Override
    public BoundFunction bind(StructType arguments) {
      DataType last = arguments.fields()[arguments.size() - 1].dataType();
      return name.equals("text") ? new Text(last) : new Value(last);
    }

    @Override
    public String description() {
      return name;
    }
  }

  private record Text(DataType type) implements ScalarFunction<@Nullable UTF8String> {
    @Override
    public String name() {
      return "text";
    }

    @Override
    public DataType[] inputTypes() {
      return new DataType[] {type};
    }

    @Override
    public DataType resultType() {
      return DataTypes.StringType;
    }

    @Override
    public @Nullable UTF8String produceResult(InternalRow row) {
      return row.isNullAt(0) ? null : UTF8String.fromString(ValueText.of(row.get(0, type), type));
    }
  }

  private record Value(@Override DataType resultType) implements ScalarFunction<@Nullable Object> {
    @Override
    public String name() {
      return "value";
    }

    @Override
    public DataType[] inputTypes() {
      return new DataType[] {DataTypes.StringType, resultType};
    }

    @Override
    public @Nullable Object produceResult(InternalRow row) {
      return row.isNullAt(0) ? null : ValueText.parse(row.getString(0), resultType);
    }
  }
}
