package dev.lockstep.warehouse.clickhouse;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import dev.lockstep.text.Json;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.HttpRetryException;
import java.net.HttpURLConnection;
import java.net.URL;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** ClickHouse's HTTP interface. Not thread-safe, except for {@link #cancel}. */
final class HttpTransport implements Transport {
  private static final int CONNECT_MILLIS = 15_000;
  private static final int MOST_ERROR_BYTES = 8192;
  private static final String EXCEPTION_CODE = "X-ClickHouse-Exception-Code";

  private static final String SETTINGS = encoded(Settings.ofRequests());

  private final ClickHouseAddress address;
  private volatile @Nullable HttpURLConnection waiting;

  HttpTransport(ClickHouseAddress address) {
    this.address = address;
  }

  @Override
  public Reply send(String sql, byte[] rows, Map<String, String> parameters) throws IOException {
    Map<String, String> all = new LinkedHashMap<>(parameters);
    if (rows.length > 0) {
      all.put("query", sql);
    }
    byte[] body = rows.length > 0 ? rows : sql.getBytes(UTF_8);
    HttpURLConnection request = open(all);
    // In any other mode the JDK would send a POST again if its reply was lost.
    request.setFixedLengthStreamingMode(body.length);
    waiting = request;
    try {
      try (OutputStream out = request.getOutputStream()) {
        out.write(body);
      }
      // A server that has begun its headers can no longer change the status.
      if (request.getResponseCode() != HttpURLConnection.HTTP_OK
          || request.getHeaderField(EXCEPTION_CODE) != null) {
        throw refusal(request);
      }
      String summary = request.getHeaderField("X-ClickHouse-Summary");
      if (summary == null) {
        request.disconnect();
        throw new ServerError(ServerError.NOT_CLICKHOUSE, "The answer is not from ClickHouse");
      }
      Json counts = Json.parse(summary);
      return new Reply(
          request.getInputStream(),
          Long.parseLong(counts.scalar("written_rows").orElse("0")),
          Long.parseLong(counts.scalar("result_rows").orElse("0")));
    } catch (HttpRetryException e) {
      // That is how the JDK reports the status 401 to a request that it may not send again.
      throw new ServerError(ServerError.AUTHENTICATION_FAILED, "The sign-in was refused");
    } finally {
      waiting = null;
    }
  }

  private static String encoded(Map<String, String> parameters) {
    return parameters.entrySet().stream()
        .map(pair -> pair.getKey() + "=" + URLEncoder.encode(pair.getValue(), UTF_8))
        .collect(joining("&"));
  }

  @SuppressWarnings("deprecation") // URI would refuse a container's name with an underscore.
  private HttpURLConnection open(Map<String, String> parameters) throws IOException {
    String query = SETTINGS + "&" + encoded(parameters);
    HttpURLConnection request =
        (HttpURLConnection) new URL(address.httpUrl() + "?" + query).openConnection();
    request.setRequestMethod("POST");
    request.setDoOutput(true);
    request.setInstanceFollowRedirects(false);
    request.setConnectTimeout(CONNECT_MILLIS);
    request.setRequestProperty("User-Agent", "lockstep");
    request.setRequestProperty("Content-Type", "application/octet-stream");
    byte[] signIn = (address.user() + ":" + address.password()).getBytes(UTF_8);
    request.setRequestProperty(
        "Authorization", "Basic " + Base64.getEncoder().encodeToString(signIn));
    return request;
  }

  private static IOException refusal(HttpURLConnection request) throws IOException {
    int status = request.getResponseCode();
    String code = request.getHeaderField(EXCEPTION_CODE);
    try (InputStream body =
        status == HttpURLConnection.HTTP_OK
            ? request.getInputStream()
            : requireNonNullElse(request.getErrorStream(), InputStream.nullInputStream())) {
      if (code != null && code.matches("\\d{1,9}")) {
        return new ServerError(
            Integer.parseInt(code), new String(body.readNBytes(MOST_ERROR_BYTES), UTF_8));
      }
    }
    // A proxy answers with 5xx while the server is down.
    String answer = "The answer was HTTP " + status;
    return status < 0 || status >= HttpURLConnection.HTTP_INTERNAL_ERROR
        ? new IOException(answer)
        : new ServerError(ServerError.NOT_CLICKHOUSE, answer);
  }

  /** Stops waiting for the answer. The server cancels only a read-only user's statement. */
  void cancel() {
    HttpURLConnection request = waiting;
    if (request != null) {
      request.disconnect();
    }
  }
}
