package dev.lockstep.pipeline;

import dev.lockstep.text.Errors;
import dev.lockstep.text.Secrets;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The URL of a source or destination, split at its scheme.
 *
 * @param scheme in lower case; {@link #FILES} for a plain path
 * @param location everything after the scheme's colon, which may hold a password
 * @param folder the folder against which a relative path is resolved
 */
public record Endpoint(String scheme, String location, Path folder) {
  public static final String FILES = "file";

  /** The schemes of files in object stores, with the other spellings that Hadoop has for them. */
  public static final List<String> STORES = List.of("s3", "abfss", "s3a", "abfs", "wasbs", "wasb");

  /** A scheme has at least two characters, so that a Windows drive letter is not taken for one. */
  private static final Pattern SCHEME =
      Pattern.compile("([a-zA-Z][a-zA-Z0-9]+)(?:\\+\\w+)?:(.*)", Pattern.DOTALL);

  /**
   * Matches the "jdbc:" prefix for databases that have their own connector. It is removed, so that
   * they use that connector and not the generic one.
   */
  private static final Pattern JDBC_PREFIX_OF_NATIVE_CONNECTOR =
      Pattern.compile(
          "(?i)^jdbc:(?=(?:postgresql|mysql|mariadb|sqlserver)://|(?:duckdb|sqlite):(?!file:)[^?;]+$)");

  public static Endpoint parse(String url, Path folder) {
    Matcher parts =
        SCHEME.matcher(JDBC_PREFIX_OF_NATIVE_CONNECTOR.matcher(url.strip()).replaceFirst(""));
    if (parts.matches()) {
      return new Endpoint(parts.group(1).toLowerCase(Locale.ROOT), parts.group(2), folder);
    }
    if (url.matches("(?is).*(\\bpassword\\s*=|:[^/]*@).*")) {
      throw Errors.usage(
          "An endpoint has a password but no scheme. Write it as"
              + " postgresql://user:password@host:port/database.");
    }
    return new Endpoint(FILES, url, folder);
  }

  /** The location as an absolute path; SQLAlchemy's three and four slashes are understood. */
  public Path path() {
    String path = location;
    if (path.startsWith("///") && !isFiles()) {
      path = path.substring(3);
    }
    if (path.isEmpty() || (path.startsWith("//") && !path.startsWith("///"))) {
      throw Errors.usage("%s is not a path. Write %s:PATH.", this, scheme);
    }
    if (path.startsWith("~/")) {
      path = System.getProperty("user.home") + path.substring(1);
    }
    try {
      return folder.resolve(path).toAbsolutePath().normalize();
    } catch (InvalidPathException e) {
      throw Errors.usage("%s is not a valid path: %s.", this, e.getReason());
    }
  }

  /**
   * Returns the path with symbolic links resolved, so that a file has only one name, even before it
   * exists.
   */
  public Path realPath() {
    Path path = path();
    for (Path known = path; known != null; known = known.getParent()) {
      try {
        return known.toRealPath().resolve(known.relativize(path));
      } catch (IOException ignored) {
        // The path does not exist yet, so try its parent.
      }
    }
    return path;
  }

  /** Whether it is a file or a folder of files, local or in a store. */
  public boolean isFiles() {
    return scheme.equals(FILES) || isInStore();
  }

  public boolean isInStore() {
    return STORES.contains(scheme);
  }

  /**
   * Returns the URL with its password masked. Only the start of a JDBC URL is shown, because each
   * driver has its own way to write a password.
   */
  @Override
  public String toString() {
    if (scheme.equals("jdbc")) {
      return "jdbc:" + location.replaceFirst("(?s)[^\\w.-].*", "");
    }
    return scheme.equals(FILES) ? location : Secrets.mask(scheme + ":" + location);
  }
}
