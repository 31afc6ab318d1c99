package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lockstep.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A loopback stand-in for Loki and for a chat tool's webhook. It refuses a request that breaks the
 * protocol, and then fails the test when it is closed. Thread-safe.
 */
public final class Receiver implements AutoCloseable {
  private static final String PUSH_PATH = "/loki/api/v1/push";
  private static final String WEBHOOK_PATH = "/hooks/s3cret-path";

  private static final String HEARTBEAT_PATH = "/ping/s3cret-path";

  /** A line that Loki stored. */
  public record Line(Map<String, String> labels, Instant time, String text) {
    public Json json() {
      return Json.parse(text);
    }
  }

  private record Refusal(int status, Map<String, String> headers) {}

  private final HttpServer server;
  private final Map<String, String> requiredHeaders = new ConcurrentHashMap<>();
  private final Queue<Refusal> refusals = new ConcurrentLinkedQueue<>();
  private final List<String> bodies = new CopyOnWriteArrayList<>();
  private final List<Line> lines = new CopyOnWriteArrayList<>();
  private final List<Json> alerts = new CopyOnWriteArrayList<>();
  private final AtomicInteger heartbeats = new AtomicInteger();
  private final List<String> breaches = new CopyOnWriteArrayList<>();

  private Receiver(HttpServer server) {
    this.server = server;
  }

  public static Receiver start() {
    try {
      Receiver receiver =
          new Receiver(
              HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));
      receiver.server.createContext("/", receiver::handle);
      receiver.server.start();
      return receiver;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Without the push path. */
  public String lokiUrl() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  /** Its path holds "s3cret", which no message should. */
  public String webhookUrl() {
    return lokiUrl() + WEBHOOK_PATH;
  }

  /**
   * From now on, Loki answers 401 to a push without this header, and the webhook must not get it.
   */
  public Receiver require(String header, String value) {
    requiredHeaders.put(header, value);
    return this;
  }

  /** Gives the next requests these statuses in turn, and keeps nothing of them. */
  public void answer(int... statuses) {
    for (int status : statuses) {
      answer(status, Map.of());
    }
  }

  public void answer(int status, Map<String, String> headers) {
    refusals.add(new Refusal(status, headers));
  }

  /** The body of every request, accepted or not. */
  public List<String> bodies() {
    return List.copyOf(bodies);
  }

  public List<Line> lines() {
    return List.copyOf(lines);
  }

  public List<Line> lines(String job) {
    return lines.stream().filter(line -> job.equals(line.labels().get("job"))).toList();
  }

  public String heartbeatUrl() {
    return lokiUrl() + HEARTBEAT_PATH;
  }

  public int heartbeats() {
    return heartbeats.get();
  }

  /** What the webhook accepted. */
  public List<Json> alerts() {
    return List.copyOf(alerts);
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      bodies.add(new String(body, UTF_8));
      int status;
      try {
        status = receive(exchange, body);
      } catch (IOException | RuntimeException e) {
        breaches.add(e.toString());
        status = 400;
      }
      if (status == 204) {
        exchange.sendResponseHeaders(status, -1);
        return;
      }
      // Some gateways quote the request in their answer, secrets included.
      String echo = exchange.getRequestURI() + " " + exchange.getRequestHeaders().entrySet();
      byte[] answer = echo.getBytes(UTF_8);
      exchange.sendResponseHeaders(status, answer.length);
      exchange.getResponseBody().write(answer);
    }
  }

  private int receive(HttpExchange exchange, byte[] body) throws IOException {
    Headers headers = exchange.getRequestHeaders();
    String path = exchange.getRequestURI().getPath();
    if (path.equals(HEARTBEAT_PATH)) {
      heartbeats.incrementAndGet();
      Refusal refusal = refusals.poll();
      return refusal == null ? 200 : refusal.status();
    }
    LokiProtocol.require(exchange.getRequestMethod().equals("POST"), "the method is not POST");
    LokiProtocol.require(path.equals(PUSH_PATH) || path.equals(WEBHOOK_PATH), "no path " + path);
    LokiProtocol.require(
        List.of("application/json").equals(headers.get("Content-Type")), "the type is not JSON");
    for (Map.Entry<String, String> required : requiredHeaders.entrySet()) {
      boolean sent = List.of(required.getValue()).equals(headers.get(required.getKey()));
      if (path.equals(WEBHOOK_PATH)) {
        LokiProtocol.require(!sent, "the webhook got Loki's " + required.getKey());
      } else if (!sent) {
        return 401;
      }
    }
    Refusal refusal = refusals.poll();
    if (refusal != null) {
      refusal.headers().forEach(exchange.getResponseHeaders()::add);
      return refusal.status();
    }
    if (path.equals(PUSH_PATH)) {
      lines.addAll(LokiProtocol.read(body));
      return 204;
    }
    Json alert = Json.parse(new String(body, UTF_8));
    LokiProtocol.require(!alert.text("text").isBlank(), "the alert has no text");
    alerts.add(alert);
    return 200;
  }

  @Override
  public void close() {
    server.stop(0);
    assertThat(breaches).as("breaches of the protocol").isEmpty();
  }
}
