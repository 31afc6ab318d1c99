package dev.lockstep.sql.h2;

import dev.lockstep.engine.Feature;
import dev.lockstep.sql.base.BaseDialect;
import dev.lockstep.types.Kind;
import java.util.Set;

/** What H2 spells differently from standard SQL, or what the standard leaves open. */
final class H2Dialect extends BaseDialect {
  static final H2Dialect INSTANCE = new H2Dialect();

  private H2Dialect() {}

  @Override
  public String name() {
    return "h2";
  }

  @Override
  public Set<Feature> features() {
    return Set.of(Feature.SAVEPOINTS);
  }

  @Override
  protected int maxPrecision() {
    return 100_000;
  }

  @Override
  protected int unlimitedLength() {
    return 1_000_000_000;
  }

  @Override
  protected String typeName(Kind kind) {
    return kind == Kind.UUID ? "UUID" : super.typeName(kind);
  }

  @Override
  protected String toHex(String bytes) {
    return "RAWTOHEX(" + bytes + ")";
  }

  /** H2's own HEXTORAW returns text. */
  @Override
  protected String fromHex(String digits) {
    return H2Functions.FROM_HEX + "(" + digits + ")";
  }

  @Override
  public String digest(String text) {
    return "LEFT(" + toHex("HASH('SHA-256', " + text + ")") + ", 32)";
  }

  @Override
  public String sumOfHashes(String text) {
    return "sum(CAST(CAST(HASH('SHA-256', " + text + ") AS BINARY(8)) AS BIGINT))";
  }

  /** The cast makes a VARCHAR_IGNORECASE or a padded CHAR compare exactly. */
  @Override
  public String bytewise(String text) {
    return asText(text);
  }

  @Override
  public String matches(String text, String pattern) {
    return "REGEXP_LIKE(" + text + ", " + literal("(?s)^(" + pattern + ")\\z") + ")";
  }

  @Override
  public String regexpRemove(String text, String pattern) {
    return "REGEXP_REPLACE(" + text + ", " + pattern + ", '')";
  }
}
