package dev.lockstep.cli.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lockstep.SyncLoop;
import dev.lockstep.TableStatus;
import dev.lockstep.cli.page.PageRenderer;
import dev.lockstep.cli.page.TableView;
import dev.lockstep.command.status.Health;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Serves a loop's metrics, health and status page. It answers from memory, so it puts no load on
 * the databases, and still answers while they are down.
 */
public final class MonitorServer implements AutoCloseable {
  private static final Pattern ADDRESS = Pattern.compile("(?:(\\[.+]|[^:]+):)?(\\d{1,5})");
  private static final int MAX_PORT = 65_535;
  private static final int THREADS = 4;
  private static final String TEXT = "text/plain; charset=utf-8";

  private record Response(int status, String type, String body) {}

  private final HttpServer server;
  private final String host;
  private final SyncLoop loop;
  private final Metrics metrics;
  private final ExecutorService threads = Executors.newFixedThreadPool(THREADS);

  private MonitorServer(HttpServer server, String host, SyncLoop loop, Metrics metrics) {
    this.server = server;
    this.host = host;
    this.loop = loop;
    this.metrics = metrics;
  }

  /** Listens on {@code [HOST:]PORT}. Port 0 stands for any free port. */
  public static MonitorServer start(String address, SyncLoop loop, Metrics metrics) {
    Matcher parts = ADDRESS.matcher(address);
    if (!parts.matches() || Integer.parseInt(parts.group(2)) > MAX_PORT) {
      throw Errors.usage(
          "--listen \"%s\" is not understood. Write a port such as 9464, or 0.0.0.0:9464 to let other machines in.",
          address);
    }
    String host = Objects.requireNonNullElse(parts.group(1), "127.0.0.1");
    // Without these limits, a client that stalls would occupy a thread for ever.
    System.setProperty("sun.net.httpserver.maxReqTime", "10");
    System.setProperty("sun.net.httpserver.maxRspTime", "30");
    try {
      HttpServer server =
          HttpServer.create(new InetSocketAddress(host, Integer.parseInt(parts.group(2))), 0);
      MonitorServer monitor = new MonitorServer(server, host, loop, metrics);
      server.setExecutor(monitor.threads);
      server.createContext("/", monitor::handle);
      server.start();
      return monitor;
    } catch (IOException e) {
      throw Errors.failed(
          "Cannot listen on %s (%s). Choose another port, or an address of this machine.",
          address, String.valueOf(e.getMessage()));
    }
  }

  public String url() {
    return "http://" + host + ":" + server.getAddress().getPort() + "/";
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String method = exchange.getRequestMethod();
      Response response =
          method.equals("GET") || method.equals("HEAD")
              ? respond(exchange.getRequestURI().getPath(), Instant.now())
              : new Response(405, TEXT, "Use GET.\n");
      byte[] body = method.equals("HEAD") ? new byte[0] : response.body().getBytes(UTF_8);
      exchange.getResponseHeaders().set("Content-Type", response.type());
      exchange.getResponseHeaders().set("Cache-Control", "no-store");
      exchange.getResponseHeaders().set("Allow", "GET, HEAD");
      exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
      exchange.sendResponseHeaders(response.status(), body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  private Response respond(String path, Instant now) {
    List<TableStatus> tables = loop.status();
    return switch (path) {
      case "/metrics" -> new Response(200, Metrics.CONTENT_TYPE, metrics.text(tables, now));
      case "/health" -> health(tables, now);
      case "/" ->
          new Response(
              200,
              "text/html; charset=utf-8",
              PageRenderer.render(
                  TableView.of(
                      tables.stream().map(TableStatus::table).toList(),
                      tables,
                      List.of(),
                      loop.history(),
                      loop.pastChecks()),
                  now));
      default -> new Response(404, TEXT, "Try /, /metrics or /health.\n");
    };
  }

  private static Response health(List<TableStatus> tables, Instant now) {
    List<Json> problems = new ArrayList<>();
    for (TableStatus table : tables) {
      Health.ofSync(table, now)
          .ifPresent(
              why -> problems.add(new Json().put("table", table.table()).put("problem", why)));
    }
    boolean ok = !tables.isEmpty() && problems.isEmpty();
    return new Response(
        ok ? 200 : 503,
        "application/json",
        new Json().put("ok", ok).put("problems", problems) + "\n");
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
