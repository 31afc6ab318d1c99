package dev.lockstep.plan;

import dev.lockstep.LockstepException;
import dev.lockstep.connector.SourceTable;
import dev.lockstep.pipeline.Options;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import dev.lockstep.text.UserSql;
import dev.lockstep.text.Words;
import dev.lockstep.types.Column;
import dev.lockstep.types.Columns;
import java.nio.file.Path;
import java.util.List;

/** Adds the files to a failure. The merge knows a row by its key, but the user must fix a file. */
record FileFailures(SourceTable source, Options options) {
  private static final int NAMED_FILES = 3;

  LockstepException explain(LockstepException failure) {
    List<String> conditions = options.sourceConditions();
    if (source.files().paths().isEmpty()) {
      return failure;
    } else if (failure.kind() == LockstepException.Kind.REFUSED) {
      return Errors.withDetail(failure, fileNames());
    } else if (failure.kind() == LockstepException.Kind.FAILED && !conditions.isEmpty()) {
      return Errors.withDetail(failure, fileNames() + typesIn(conditions));
    }
    return failure;
  }

  private String fileNames() {
    List<Path> files = source.files().paths();
    int named = Math.min(files.size(), NAMED_FILES);
    return "The rows come from %s%s."
        .formatted(
            Sql.list(files.subList(0, named), Path::toString),
            named == files.size() ? "" : " and " + Words.count(files.size() - named, "more file"));
  }

  /** One stray value makes a column text, and a condition that compares it with a number fails. */
  private String typesIn(List<String> conditions) {
    List<Column> used =
        conditions.stream()
            .flatMap(sql -> UserSql.names(sql).stream())
            .flatMap(name -> Columns.find(source.schema().columns(), name).stream())
            .distinct()
            .toList();
    return used.isEmpty()
        ? ""
        : " There %s. To read a column as another type, set types."
            .formatted(
                Sql.list(used, column -> "\"%s\" is %s".formatted(column.name(), column.type())));
  }
}
