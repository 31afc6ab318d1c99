package dev.lockstep.lake.iceberg;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.format.Draft;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Secrets;
import dev.lockstep.text.Words;
import org.jspecify.annotations.Nullable;

/**
 * A REST catalog's or a token server's reply, with a status that is not success.
 *
 * <p>It is no {@code CleanableFailure}, on which the library would delete the files of a commit
 * that may have landed.
 */
final class RestRefusal extends RuntimeException {
  private static final int LONGEST_MESSAGE = 400;

  private final int status;
  private final @Nullable String type;

  /** The type is null if the reply is not one of Iceberg's or OAuth2's errors. */
  RestRefusal(int status, @Nullable String type, String said) {
    super(Words.shorten(Secrets.mask(said), LONGEST_MESSAGE));
    this.status = status;
    this.type = type;
  }

  /** Any gateway may answer 404, and a catalog does for a table that has lost its metadata file. */
  boolean meansAbsent() {
    return status == 404 && type != null && !type.equals("NotFoundException");
  }

  boolean meansConflict() {
    return status == 409;
  }

  boolean meansForbidden() {
    return status == 403;
  }

  /** The protocol has 419 for a token that has expired. */
  boolean meansSignedOut() {
    return status == 401 || status == 419;
  }

  /** The failure of a commit that the catalog found to have lost a race. */
  LockstepException overtaken() {
    return Errors.explain(Draft.overtaken(), "The catalog said: " + said() + ".");
  }

  private boolean mayPass() {
    return status == 408 || status == 429 || (status >= 500 && status != 501);
  }

  /** The status and the server's own words. */
  String said() {
    String words =
        requireNonNullElse(getMessage(), "").replaceAll("\\s+", " ").replaceFirst("[. ]+$", "");
    return "HTTP " + status + (words.isEmpty() ? "" : ": " + words);
  }

  /**
   * The failure as users read it.
   *
   * @param server such as "The catalog https://host"
   * @param request such as "load the table a.b"
   * @param remedy the next step if the request itself is at fault
   */
  LockstepException worded(String server, String request, String remedy) {
    if (mayPass()) {
      return Errors.passing("%s failed (%s). Check its health and its log.", server, said());
    } else if (meansSignedOut()) {
      return Errors.failed(
          "%s did not accept the sign-in (%s). Give a token that has not expired, or credential=ID:SECRET.",
          server, said());
    }
    return Errors.failed(
        "%s refused to %s (%s). %s",
        server,
        request,
        said(),
        meansForbidden() ? "Grant that right to the token's owner, or check scope." : remedy);
  }
}
