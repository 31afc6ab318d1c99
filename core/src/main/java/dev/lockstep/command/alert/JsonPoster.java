package dev.lockstep.command.alert;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.lockstep.pipeline.HttpTarget;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.net.ConnectException;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.channels.UnresolvedAddressException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * Posts JSON to one receiver. All posts share one deadline, which starts at construction. Errors
 * report the HTTP status but never text from the receiver or the client, since either may quote a
 * secret.
 */
public final class JsonPoster {
  private static final int MAX_ATTEMPTS = 4;

  /**
   * The JVM's only client, because Java 17 cannot close one. It uses HTTP/1.1, since HTTP/2 would
   * add an Upgrade header.
   */
  private static @Nullable HttpClient shared;

  private final HttpTarget target;
  private final Duration timeout;
  private final HttpClient client = client();
  private final long deadline;

  JsonPoster(HttpTarget target, Duration timeout) {
    this.target = target;
    this.timeout = timeout;
    this.deadline = System.nanoTime() + timeout.toNanos();
  }

  private static synchronized HttpClient client() {
    if (shared == null) {
      shared =
          HttpClient.newBuilder()
              .version(HttpClient.Version.HTTP_1_1)
              .followRedirects(HttpClient.Redirect.NEVER)
              .build();
    }
    return shared;
  }

  /**
   * Posts the JSON, retries on 429 and 5xx, and returns the status of the last response.
   *
   * @throws DeliveryException if there was no response
   */
  int post(String json) {
    return send(
        HttpRequest.newBuilder(target.uri())
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json)));
  }

  /** Like {@link #post}, for a receiver that only wants to be called. */
  int get() {
    return send(HttpRequest.newBuilder(target.uri()));
  }

  private int send(HttpRequest.Builder request) {
    request.header("User-Agent", "lockstep");
    target.headers().forEach(request::header);
    try {
      long backoff = timeout.toNanos() / 20;
      for (int attempt = 1; ; attempt++, backoff *= 2) {
        HttpResponse<?> response = exchange(request.build());
        int status = response.statusCode();
        long pause = Math.max(backoff, retryAfter(response));
        if (!isRetryable(status) || attempt == MAX_ATTEMPTS || pause >= nanosLeft()) {
          return status;
        }
        NANOSECONDS.sleep(pause);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new DeliveryException("The wait was interrupted.");
    }
  }

  /** Describes an unsuccessful HTTP status, with advice. */
  static String explain(int status) {
    String response = "The answer was HTTP " + status + ".";
    if (status == 401 || status == 403) {
      return response + " Check the credentials.";
    } else if (status == 404 || status == 405) {
      return response + " Check the URL.";
    } else if (status / 100 == 3) {
      return response + " Redirects are not followed; give the final URL.";
    }
    return response + (isRetryable(status) ? " The server is busy or failing." : "");
  }

  private static boolean isRetryable(int status) {
    return status == 429 || status / 100 == 5;
  }

  /**
   * Sends a request and waits only for the response's headers. The body is not read, because it may
   * never end.
   */
  private HttpResponse<?> exchange(HttpRequest request) throws InterruptedException {
    Future<HttpResponse<InputStream>> pending =
        client.sendAsync(request, HttpResponse.BodyHandlers.ofInputStream());
    try {
      HttpResponse<InputStream> response = pending.get(nanosLeft(), NANOSECONDS);
      response.body().close();
      return response;
    } catch (TimeoutException e) {
      BigDecimal seconds = BigDecimal.valueOf(timeout.toMillis(), 3).stripTrailingZeros();
      throw new DeliveryException("There was no answer within " + seconds.toPlainString() + " s.");
    } catch (ExecutionException | IOException e) {
      throw new DeliveryException(reason(e));
    } finally {
      pending.cancel(true);
    }
  }

  private long nanosLeft() {
    return deadline - System.nanoTime();
  }

  private static long retryAfter(HttpResponse<?> response) {
    String seconds = response.headers().firstValue("Retry-After").orElse("");
    return seconds.matches("\\d{1,9}") ? SECONDS.toNanos(Long.parseLong(seconds)) : 0;
  }

  private static String reason(Throwable failure) {
    String reason = "The connection ended without an HTTP answer.";
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof SSLException) {
        return "TLS failed. Check the URL's scheme, and that Java trusts the certificate.";
      } else if (cause instanceof UnresolvedAddressException) {
        return "The host name is unknown. Check the URL.";
      } else if (cause instanceof ConnectException) {
        reason = "No connection could be made. Check the URL, and that the server is up.";
      }
    }
    return reason;
  }
}
