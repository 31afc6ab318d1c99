package dev.lockstep.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.RunResult;
import dev.lockstep.SyncListener;
import dev.lockstep.command.alert.JsonPoster;
import dev.lockstep.command.alert.ResultPublisher;
import dev.lockstep.pipeline.yaml.PipelineFile;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A receiver in trouble costs a warning and a bounded wait. */
@Timeout(20)
final class ReceiverTroubleTest extends Announcing {
  private static final RunResult FAILED = runOf(failed("orders", "No such table."));
  private static final Duration BRIEF = Duration.ofMillis(300);
  private static final Duration ENOUGH = Duration.ofSeconds(2);

  @AfterEach
  void noWarningHoldsASecret() {
    assertThat(warnings).noneMatch(warning -> warning.contains("s3cret"));
  }

  private String loki() {
    return "loki: {url: '%s', authorization: Bearer s3cret}\n".formatted(receiver.lokiUrl());
  }

  private static ServerSocket listen() throws IOException {
    return new ServerSocket(0, 5, InetAddress.getLoopbackAddress());
  }

  private static String url(ServerSocket server) {
    return "http://me:s3cret@127.0.0.1:" + server.getLocalPort() + "/s3cret";
  }

  @ParameterizedTest
  @CsvSource({
    "200, Loki confirms with 204",
    "260, blocked",
    "307, Redirects are not followed",
    "400, limits",
    "401, tenant",
    "404, Check the URL"
  })
  void onlyNoContentConfirms(int status, String words) throws IOException {
    receiver.answer(status, Map.of("Location", receiver.lokiUrl() + "/loki/api/v1/push"));

    announcer(loki()).publish(FAILED);

    assertThat(receiver.bodies()).hasSize(1);
    assertThat(warnings)
        .singleElement()
        .asString()
        .startsWith("loki: Loki did not confirm 1 event.")
        .contains("HTTP " + status, words);
  }

  @Test
  void busyServerGetsTheSamePushAgain() throws IOException {
    receiver.answer(429, 503);

    announcer(loki(), ENOUGH).publish(FAILED);

    assertThat(warnings).isEmpty();
    assertThat(receiver.lines()).hasSize(1);
    assertThat(receiver.bodies()).hasSize(3).containsOnly(receiver.bodies().get(0));
  }

  @Test
  void retriesEnd() throws IOException {
    receiver.answer(500, 500, 500, 500);

    announcer("webhook: " + receiver.webhookUrl(), ENOUGH).publish(FAILED);

    assertThat(receiver.bodies()).hasSize(4);
    assertThat(warnings).singleElement().asString().startsWith("webhook: ").contains("HTTP 500");
  }

  @Test
  void retryAfterBeyondTheDeadlineIsNotAwaited() throws IOException {
    receiver.answer(429, Map.of("Retry-After", "3600"));

    announcer(loki()).publish(FAILED);

    assertThat(receiver.bodies()).hasSize(1);
    assertThat(warnings).singleElement().asString().contains("HTTP 429");
  }

  @Test
  void deadWebhookDoesNotKeepLokiFromHearing() throws IOException {
    // Bound but not listening: the port is this test's, and refuses connections.
    try (Socket closed = new Socket()) {
      closed.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));

      announcer(loki() + "webhook: http://127.0.0.1:" + closed.getLocalPort() + "/s3cret")
          .publish(FAILED);
    }

    assertThat(warnings).singleElement().asString().contains("webhook: ", "No connection");
    assertThat(receiver.lines()).hasSize(1);
  }

  @Test
  void silenceEndsAtTheDeadline() throws IOException {
    try (ServerSocket silent = listen()) {
      announcer("loki: %s\nwebhook: %s".formatted(url(silent), url(silent)), BRIEF).publish(FAILED);
    }

    assertThat(warnings)
        .containsExactly(
            "webhook: The webhook did not confirm the alert. There was no answer within 0.3 s.",
            "loki: Loki did not confirm 1 event. There was no answer within 0.3 s.");
  }

  @Test
  void endlessHeaderEndsAtTheDeadline() throws Exception {
    announceToTrickle("http:", "HTTP/1.1 204 No Content\r\nX-Slow: ", Duration.ofMillis(600));

    assertThat(warnings).singleElement().asString().contains("no answer within 0.6 s");
  }

  @Test
  void endlessBodyIsNotRead() throws Exception {
    announceToTrickle("http:", "HTTP/1.1 400 Bad\r\nContent-Length: 999999\r\n\r\n", ENOUGH);

    assertThat(warnings).singleElement().asString().contains("HTTP 400");
  }

  @Test
  void plainServerBehindHttpsIsExplained() throws Exception {
    announceToTrickle("https:", "HTTP/1.1 400 Bad\r\n\r\n", Duration.ofSeconds(10));

    assertThat(warnings).singleElement().asString().contains("TLS failed");
  }

  /** The server adds a byte to its answer every 20 ms. Returns once the client has hung up. */
  private void announceToTrickle(String scheme, String start, Duration patience) throws Exception {
    try (ServerSocket server = listen()) {
      FutureTask<IOException> hungUp =
          new FutureTask<>(
              () -> {
                try (Socket client = server.accept()) {
                  client.getOutputStream().write(start.getBytes(UTF_8));
                  while (true) {
                    Thread.sleep(20);
                    client.getOutputStream().write('x');
                  }
                } catch (IOException e) {
                  return e;
                }
              });
      new Thread(hungUp).start();
      announcer("loki: " + url(server).replace("http:", scheme), patience).publish(FAILED);
      assertThat(hungUp.get(10, TimeUnit.SECONDS)).isNotNull();
    }
  }

  @Test
  void interruptEndsTheWaitAndIsKept() throws IOException {
    try (ServerSocket silent = listen()) {
      ResultPublisher announcer = announcer("loki: " + url(silent));
      Thread.currentThread().interrupt();
      announcer.publish(FAILED);
    }

    assertThat(Thread.interrupted()).isTrue();
    assertThat(warnings).singleElement().asString().contains("interrupted");
  }

  @Test
  void withoutAReceiverNoHttpClassIsLoaded() throws Exception {
    Path file = Files.writeString(folder.resolve("quiet.yaml"), "tables: [t]\nwebhook: ''");
    Process java =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-verbose:class",
                "-cp",
                System.getProperty("java.class.path"),
                Quiet.class.getName(),
                file.toString())
            .redirectErrorStream(true)
            .start();

    String loaded = new String(java.getInputStream().readAllBytes(), UTF_8);

    assertThat(java.waitFor()).isZero();
    assertThat(loaded)
        .contains(ResultPublisher.class.getName())
        .doesNotContain("net.http", "javax.net.ssl", JsonPoster.class.getName());
  }

  static final class Quiet {
    private Quiet() {}

    public static void main(String[] arguments) {
      ResultPublisher announcer =
          new ResultPublisher(
              PipelineFile.read(Path.of(arguments[0]), Map.of()), new SyncListener() {});
      announcer.publish(runOf(failed("t", "Failed.")));
      announcer.publish(checkOf(), List.of());
    }
  }
}
