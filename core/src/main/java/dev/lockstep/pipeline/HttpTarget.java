package dev.lockstep.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.text.Errors;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;

/** Where to post, and with which headers. Any part may be a secret, so none is ever printed. */
public record HttpTarget(URI uri, Map<String, String> headers) {
  public static final String AUTHORIZATION = "Authorization";

  private static final int MAX_PORT = 65_535;

  /**
   * Parses a URL, and moves any user and password into a Basic authorization header.
   *
   * @param subject the words that start an error message about the URL
   */
  public static HttpTarget parse(String url, String subject) {
    URI uri;
    try {
      uri = new URI(url.strip()).parseServerAuthority();
    } catch (URISyntaxException e) {
      // Use the reason only. The exception's message quotes the URL, which may hold a secret.
      throw Errors.usage(
          "%s is not a valid URL (%s). Percent-encode spaces and a password's punctuation, and use"
              + " a host name without \"_\".",
          subject, e.getReason());
    }
    String scheme = uri.getScheme();
    if (!("http".equalsIgnoreCase(scheme) || "https".equalsIgnoreCase(scheme))
        || uri.getHost() == null) {
      throw Errors.usage("%s must start with http:// or https:// and a host.", subject);
    }
    if (uri.getPort() == 0 || uri.getPort() > MAX_PORT) {
      throw Errors.usage("%s needs a port from 1 to %d.", subject, MAX_PORT);
    }
    if (uri.getRawFragment() != null) {
      throw Errors.usage(
          "%s holds a #, and nothing after a # is sent to the server. Write it as %%23.", subject);
    }
    HttpTarget target = new HttpTarget(uri, Map.of()).at(uri.getRawPath());
    String user = uri.getUserInfo();
    if (user == null) {
      return target;
    }
    byte[] credentials = (user.contains(":") ? user : user + ":").getBytes(UTF_8);
    return target.with(AUTHORIZATION, "Basic " + Base64.getEncoder().encodeToString(credentials));
  }

  /** The same server and query with another path, which is already percent-encoded. */
  public HttpTarget at(String path) {
    String port = uri.getPort() < 0 ? "" : ":" + uri.getPort();
    String query = uri.getRawQuery() == null ? "" : "?" + uri.getRawQuery();
    return new HttpTarget(
        URI.create(uri.getScheme() + "://" + uri.getHost() + port + path + query), headers);
  }

  public HttpTarget with(String header, String value) {
    Map<String, String> all = new HashMap<>(headers);
    all.put(header, value);
    return new HttpTarget(uri, Map.copyOf(all));
  }

  @Override
  public String toString() {
    return uri.getScheme() + "://***";
  }
}
