package dev.lockstep.lake.iceberg;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JacksonException;
import dev.lockstep.LockstepException;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLPeerUnverifiedException;
import org.apache.iceberg.exceptions.RESTException;
import org.apache.iceberg.rest.ErrorHandler;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.auth.AuthSession;
import org.apache.iceberg.rest.responses.ErrorResponse;

/**
 * The library's HTTP client, with time limits and with failures that hold no secret. It repeats a
 * read after a passing failure, and a write only after 429, or 503 with Retry-After. Thread-safe.
 */
final class RestTransport implements AutoCloseable {
  /** The library sets no limits of its own, and the run tries again after these retries. */
  private static final Map<String, String> LIMITS =
      Map.of(
          RestAddress.CONNECTION_TIMEOUT,
          "10000",
          RestAddress.SOCKET_TIMEOUT,
          "60000",
          RestAddress.RETRIES,
          "2");

  private final HTTPClient client;
  private final Set<String> secrets = ConcurrentHashMap.newKeySet();
  private final ErrorHandler refusals = new Refusals();

  RestTransport(RestAddress address) {
    Map<String, String> settings = new HashMap<>(LIMITS);
    settings.putAll(address.settings());
    client =
        HTTPClient.builder(settings).uri(address.uri()).withAuthSession(AuthSession.EMPTY).build();
    address.secrets().forEach(this::hide);
  }

  /** Keeps a text out of messages, should a server repeat it. */
  void hide(String secret) {
    if (!secret.isEmpty()) {
      secrets.add(secret);
    }
  }

  private String withoutSecrets(String text) {
    String hidden = text;
    for (String secret :
        secrets.stream().sorted(Comparator.comparing(String::length).reversed()).toList()) {
      hidden = hidden.replace(secret, "***").replace(URLEncoder.encode(secret, UTF_8), "***");
    }
    return hidden;
  }

  /**
   * Sends one request. No failure keeps its cause, which may quote a reply.
   *
   * @param server such as "The catalog https://host"
   * @throws RestRefusal if that is the reply
   */
  <T> T send(String server, BiFunction<RESTClient, Consumer<ErrorResponse>, T> request) {
    try {
      return request.apply(client, refusals);
    } catch (RESTException | IllegalArgumentException | UncheckedIOException e) {
      for (Throwable cause = e; cause != null; cause = cause.getCause()) {
        String said =
            withoutSecrets(
                requireNonNullElse(cause.getMessage(), cause.getClass().getSimpleName()));
        if (cause instanceof SSLHandshakeException || cause instanceof SSLPeerUnverifiedException) {
          throw Errors.failed(
              "%s has no secure connection that Java trusts: %s. Check the host's name, or add its certificate to the trust store that javax.net.ssl.trustStore names.",
              server, said);
        } else if (cause instanceof SSLException && said.contains("unrecognized SSL message")) {
          throw Errors.failed(
              "%s offers no secure connection on that port. Check the port, and whether the address starts with http.",
              server);
        } else if (cause instanceof IOException && !(cause instanceof JacksonException)) {
          throw Errors.passing(
              "%s did not answer: %s. Check its address, and that it is running.", server, said);
        }
      }
      throw unintelligible(server);
    }
  }

  static LockstepException unintelligible(String server) {
    return Errors.failed(
        "%s sent a reply that Lockstep cannot read as Iceberg's REST protocol. Check its address.",
        server);
  }

  @Override
  public void close() {
    try {
      client.close();
    } catch (IOException ignored) {
      // Every request has had its reply.
    }
  }

  /** Goes by the reply's status, where the library's handlers go by a number in its body. */
  private final class Refusals extends ErrorHandler {
    @Override
    public ErrorResponse parseResponse(int status, String body) {
      ErrorResponse.Builder error = ErrorResponse.builder().responseCode(status);
      try {
        Json reply = Json.parse(body);
        if (reply.has("error") && reply.scalar("error").isEmpty()) {
          Json cause = reply.object("error").orElseThrow();
          error
              .withType(cause.scalar("type").orElse(""))
              .withMessage(cause.scalar("message").orElse(""));
        } else {
          error.withMessage(
              Stream.of("error", "error_description", "message")
                  .flatMap(name -> reply.scalar(name).stream())
                  .collect(joining(": ")));
        }
      } catch (IllegalArgumentException | ClassCastException otherForm) {
        error.withMessage(body.stripLeading().startsWith("<") ? "" : body);
      }
      return error.build();
    }

    /** The library makes up the type RESTException for a reply without a body. */
    @Override
    public void accept(ErrorResponse error) {
      throw new RestRefusal(
          error.code(),
          "RESTException".equals(error.type()) ? null : error.type(),
          withoutSecrets(requireNonNullElse(error.message(), "")));
    }
  }
}
