package dev.lockstep.lake.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.text.Json;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.iceberg.rest.RESTUtil;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;

/**
 * A gateway before a catalog. It issues tokens, passes on only the requests that have one, and
 * fails as it is told to. Thread-safe.
 */
final class CatalogFront extends HttpServlet {
  static final String PATH = "/api/catalog";
  static final String TOKEN = "t0ken-that-lasts";
  static final String SECRET = "s3cret+/=:@&";

  /** The credential as a URL holds it. */
  static final String CREDENTIAL = "loader:s3cret+/=:@%26";

  /** A request, whose headers' names are in lower case. */
  record Call(String method, String path, Map<String, String> headers, String body) {
    boolean isCommit() {
      return method.equals("POST") && path.matches(".*/tables/[^/]+");
    }

    boolean isLoad() {
      return method.equals("GET") && path.matches(".*/tables/[^/]+");
    }

    boolean asksForToken() {
      return path.matches(".*/tokens?");
    }

    @Override
    public String toString() {
      return method + " " + path;
    }
  }

  record Reply(int status, String body, Map<String, String> headers) {
    /** The connection is closed instead. */
    static final Reply LOST = new Reply(0, "");

    Reply(int status, String body) {
      this(status, body, Map.of());
    }

    static Reply error(int status, String type, String message) {
      return new Reply(
          status,
          new Json()
              .put(
                  "error", new Json().put("message", message).put("type", type).put("code", status))
              .toString());
    }

    Reply replacing(String text, String other) {
      assertThat(body).contains(text);
      return new Reply(status, body.replace(text, other), headers);
    }
  }

  private record Rule(Predicate<Call> applies, Function<Call, Reply> answer, boolean lasts) {}

  private final Supplier<String> catalog;
  private final Set<String> issued = ConcurrentHashMap.newKeySet();
  private final Queue<Rule> rules = new ConcurrentLinkedQueue<>();
  private final List<Call> calls = new CopyOnWriteArrayList<>();

  CatalogFront(Supplier<String> catalog) {
    this.catalog = catalog;
  }

  /** Answers the next such request in this way. */
  void once(Predicate<Call> applies, Function<Call, Reply> answer) {
    rules.add(new Rule(applies, answer, false));
  }

  void always(Predicate<Call> applies, Function<Call, Reply> answer) {
    rules.add(new Rule(applies, answer, true));
  }

  /** Ends every fault, and asserts that none is still waiting for its request. */
  void mend() {
    assertThat(rules).allMatch(Rule::lasts);
    rules.clear();
  }

  void revokeIssuedTokens() {
    issued.clear();
  }

  /** The requests since it was last asked. */
  List<Call> calls() {
    List<Call> taken = List.copyOf(calls);
    calls.clear();
    return taken;
  }

  /** The reply that a request gets when nothing fails. */
  Reply pass(Call call) {
    String bearer = call.headers().getOrDefault("authorization", "").replaceFirst("^Bearer ", "");
    if (call.asksForToken()) {
      return issue(RESTUtil.decodeFormData(call.body()));
    } else if (!call.path().startsWith(PATH + "/v1/")) {
      return new Reply(404, "<html>Not Found</html>");
    } else if (!bearer.equals(TOKEN) && !issued.contains(bearer)) {
      return Reply.error(401, "NotAuthorizedException", "No such token: " + bearer);
    }
    try {
      return forward(call);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Reply answer(Call call) {
    for (Rule rule : List.copyOf(rules)) {
      if (rule.applies().test(call) && (rule.lasts() || rules.remove(rule))) {
        return rule.answer().apply(call);
      }
    }
    return pass(call);
  }

  private Reply issue(Map<String, String> form) {
    if (!"client_credentials".equals(form.get("grant_type"))
        || !"loader".equals(form.get("client_id"))
        || !SECRET.equals(form.get("client_secret"))) {
      return new Reply(
          401,
          new Json()
              .put("error", "invalid_client")
              .put("error_description", "Wrong secret " + form.get("client_secret"))
              .toString());
    }
    String token = "issued-" + UUID.randomUUID();
    issued.add(token);
    return new Reply(
        200,
        new Json()
            .put("access_token", token)
            .put("token_type", "bearer")
            .put("expires_in", 3600)
            .toString());
  }

  private Reply forward(Call call) throws IOException {
    HttpURLConnection connection =
        (HttpURLConnection)
            URI.create(catalog.get() + call.path().substring(PATH.length()))
                .toURL()
                .openConnection();
    connection.setRequestMethod(call.method());
    if (call.method().equals("POST")) {
      connection.setRequestProperty("Content-Type", "application/json");
      connection.setDoOutput(true);
      connection.getOutputStream().write(call.body().getBytes(UTF_8));
    }
    int status = connection.getResponseCode();
    try (InputStream body =
        status < 400 ? connection.getInputStream() : connection.getErrorStream()) {
      return new Reply(status, body == null ? "" : new String(body.readAllBytes(), UTF_8));
    }
  }

  @Override
  protected void service(HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    Map<String, String> headers = new HashMap<>();
    Collections.list(request.getHeaderNames())
        .forEach(name -> headers.put(name.toLowerCase(Locale.ROOT), request.getHeader(name)));
    String query = request.getQueryString() == null ? "" : "?" + request.getQueryString();
    Call call =
        new Call(
            request.getMethod(),
            request.getRequestURI() + query,
            headers,
            new String(request.getInputStream().readAllBytes(), UTF_8));
    calls.add(call);
    Reply reply = answer(call);
    if (reply.equals(Reply.LOST)) {
      ServletContextRequest.getServletContextRequest(request)
          .getConnectionMetaData()
          .getConnection()
          .getEndPoint()
          .close();
      return;
    }
    response.setStatus(reply.status());
    response.setContentType("application/json");
    reply.headers().forEach(response::setHeader);
    response.getOutputStream().write(reply.body().getBytes(UTF_8));
  }
}
