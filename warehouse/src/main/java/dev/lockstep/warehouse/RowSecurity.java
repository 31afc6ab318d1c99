package dev.lockstep.warehouse;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Errors;

/** Refuses a table of which a policy may hide rows. */
public final class RowSecurity {
  private RowSecurity() {}

  /**
   * Returns the error for a relation whose plan shows a policy.
   *
   * @param policy the warehouse's term, to start a sentence
   * @param relation a table, or a query in parentheses
   * @param remedy a sentence on how to exempt the user
   */
  public static LockstepException refusal(String policy, String relation, String remedy) {
    return Errors.refused(
        "%s may hide rows of %s from this user. A source's would look deleted, and a destination's would be inserted again. %s If the rows that this user sees are all that you want, add %s=true to the URL.",
        policy,
        relation.startsWith("(") ? "the query" : relation,
        remedy,
        UrlParameters.ALLOW_ROW_SECURITY);
  }
}
