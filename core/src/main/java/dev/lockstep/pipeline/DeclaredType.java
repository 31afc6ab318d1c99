package dev.lockstep.pipeline;

import dev.lockstep.text.Errors;
import dev.lockstep.text.Words;
import dev.lockstep.types.ColumnType;
import dev.lockstep.types.Kind;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One entry of {@code types}, in words that mean the same for every destination. */
public record DeclaredType(String column, Kind kind, int precision, int scale) {
  private static final Pattern TYPE =
      Pattern.compile("([a-z][a-z0-9 ]*?) ?(?:\\( ?(\\d{1,4}) ?(?:, ?(\\d{1,4}) ?)?\\))?");
  private static final List<String> NAMES =
      List.of(
          "boolean",
          "smallint",
          "integer",
          "bigint",
          "decimal(p,s)",
          "real",
          "double",
          "text",
          "bytes",
          "date",
          "time",
          "timestamp",
          "timestamptz",
          "interval",
          "uuid",
          "json");

  /** Reads "amount=decimal(18,2)". */
  public static DeclaredType parse(String entry) {
    int equals = entry.lastIndexOf('=');
    if (equals <= 0) {
      throw Errors.usage(
          "types gives columns their types, as in {amount: \"decimal(18,2)\"} or --types"
              + " amount=text, but \"%s\" is not in that form.",
          entry);
    }
    String column = entry.substring(0, equals).strip();
    String type =
        entry.substring(equals + 1).strip().replaceAll("\\s+", " ").toLowerCase(Locale.ROOT);
    Matcher parts = TYPE.matcher(type);
    Kind kind = parts.matches() ? kind(parts.group(1)) : null;
    if (kind == null) {
      throw Errors.usage(
          "types gives \"%s\" the unknown type \"%s\". %s",
          column,
          type,
          type.contains("(") && !type.contains(")")
              ? "Put it in quotes."
              : Words.suggest(type, NAMES));
    }
    int precision = parts.group(2) == null ? 0 : Integer.parseInt(parts.group(2));
    int scale = parts.group(3) == null ? 0 : Integer.parseInt(parts.group(3));
    if (kind != Kind.DECIMAL && parts.group(2) != null) {
      throw Errors.usage(
          "types gives \"%s\" the type %s, but only a decimal takes a size. Write %s.",
          column, type, parts.group(1));
    } else if (kind == Kind.DECIMAL
        && (precision == 0 || precision > ColumnType.MAX_PORTABLE_DIGITS || scale > precision)) {
      throw Errors.usage(
          "types gives \"%s\" the type %s. Write decimal(p,s), with p digits in all, at most %d, and s of them after the point.",
          column, type, ColumnType.MAX_PORTABLE_DIGITS);
    }
    return new DeclaredType(
        column, kind, kind == Kind.DECIMAL ? precision : ColumnType.defaultPrecision(kind), scale);
  }

  private static @Nullable Kind kind(String name) {
    return switch (name) {
      case "boolean", "bool" -> Kind.BOOLEAN;
      case "smallint" -> Kind.SMALLINT;
      case "integer", "int" -> Kind.INTEGER;
      case "bigint" -> Kind.BIGINT;
      case "decimal", "numeric" -> Kind.DECIMAL;
      case "real" -> Kind.REAL;
      case "double", "double precision", "float" -> Kind.DOUBLE;
      case "text", "varchar", "string" -> Kind.TEXT;
      case "bytes", "bytea", "blob", "binary" -> Kind.BYTES;
      case "date" -> Kind.DATE;
      case "time" -> Kind.TIME;
      case "timestamp", "datetime" -> Kind.TIMESTAMP;
      case "timestamptz", "timestamp with time zone" -> Kind.TIMESTAMPTZ;
      case "interval" -> Kind.INTERVAL;
      case "uuid" -> Kind.UUID;
      case "json" -> Kind.JSON;
      default -> null;
    };
  }

  /** Returns this type as a {@link ColumnType} that belongs to no engine. */
  public ColumnType portable() {
    String name = kind.name().toLowerCase(Locale.ROOT);
    return new ColumnType(
        kind,
        precision,
        scale,
        "",
        kind == Kind.DECIMAL ? name + "(" + precision + "," + scale + ")" : name);
  }
}
