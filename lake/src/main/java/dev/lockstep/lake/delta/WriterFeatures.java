package dev.lockstep.lake.delta;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.format.PendingCommit;
import dev.lockstep.text.Errors;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.types.StructField;
import io.delta.kernel.types.StructType;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Checks that Lockstep supports everything that a table's protocol requires of writers. */
record WriterFeatures(DeltaDefinition definition) {
  private static final int NEWEST_WRITER = 7;

  /**
   * Features that Lockstep supports, or that only matter when they are in use, which is checked
   * below.
   */
  private static final Set<String> SUPPORTED =
      Set.of(
          "allowColumnDefaults",
          "appendOnly",
          "changeDataFeed",
          "checkConstraints",
          "clustering",
          "columnMapping",
          "deletionVectors",
          "domainMetadata",
          "generatedColumns",
          "identityColumns",
          "inCommitTimestamp",
          "invariants",
          "timestampNtz",
          "typeWidening",
          "typeWidening-preview",
          "v2Checkpoint",
          "vacuumProtocolCheck",
          "variantType",
          "variantType-preview");

  /**
   * Column features that Lockstep cannot enforce, by the column metadata key that indicates them.
   */
  private static final Map<String, String> COLUMN_RULES =
      Map.of(
          "delta.invariants", "an invariant",
          "delta.generationExpression", "a generated column's expression",
          "delta.identity.start", "an identity column's counter",
          "CURRENT_DEFAULT", "a default",
          "__CHAR_VARCHAR_TYPE_STRING", "a limit on its length");

  void require() {
    Protocol protocol = definition.protocol();
    if (protocol.getMinWriterVersion() > NEWEST_WRITER) {
      throw refusal("writer version " + protocol.getMinWriterVersion());
    }
    protocol.getWriterFeatures().stream()
        .filter(feature -> !SUPPORTED.contains(feature))
        .sorted()
        .findFirst()
        .ifPresent(
            feature -> {
              throw refusal("the feature " + feature);
            });
    definition.metadata().getConfiguration().keySet().stream()
        .filter(name -> name.startsWith("delta.constraints."))
        .findFirst()
        .ifPresent(
            name -> {
              throw refusal(
                  "the check constraint " + name.substring("delta.constraints.".length()));
            });
    definition.schema().requireKnownTypes();
    requireNoRule(DeltaTypes.schema(definition.metadata()));
  }

  private static void requireNoRule(StructType struct) {
    for (StructField column : struct.fields()) {
      DeltaTypes.unparsedType(column)
          .ifPresent(
              type -> {
                throw refusal("the column \"%s\" of the type %s".formatted(column.getName(), type));
              });
      COLUMN_RULES.forEach(
          (entry, rule) -> {
            if (column.getMetadata().contains(entry)) {
              throw refusal(rule + " on \"" + column.getName() + "\"");
            }
          });
      if (column.getDataType() instanceof StructType inner) {
        requireNoRule(inner);
      }
    }
  }

  private static LockstepException refusal(String what) {
    return Errors.refused(
        "The Delta table has %s, which Lockstep cannot honour when it writes. Remove that"
            + " from the table, or load into another table.",
        what);
  }

  /** As {@link PendingCommit#appendOnlyReason}. */
  Optional<String> appendOnlyReason() {
    if (definition.isOn("delta.appendOnly")) {
      return Optional.of(
          "the table is append-only (delta.appendOnly). Turn that off, or use the strategy append.");
    }
    return definition.isOn("delta.enableChangeDataFeed")
        ? Optional.of(
            "the table has a change data feed (delta.enableChangeDataFeed), which Lockstep cannot write. Turn that off, or use the strategy append.")
        : Optional.empty();
  }
}
