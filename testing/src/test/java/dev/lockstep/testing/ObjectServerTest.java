package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What other tests take for granted of the object servers and their proxy. */
final class ObjectServerTest {
  private final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  @ParameterizedTest
  @ValueSource(strings = {"s3", "azure"})
  @InFullRun
  void keepsObjectsFromAllButItsCredentials(String store) throws Exception {
    ObjectServer server = ObjectServer.of(store);
    try (ObjectFolder folder = server.newBucket();
        ObjectFolder other = server.newFolder()) {
      folder.put("a b/ü+%20=*~'&.txt", "odd");
      folder.put("plain", "text");
      other.put("other", "");

      assertThat(folder.list()).containsExactly("a b/ü+%20=*~'&.txt", "plain");
      assertThat(folder.folder("a b").text("ü+%20=*~'&.txt")).isEqualTo("odd");
      assertThat(folder.unfinishedUploads()).isEmpty();
      URI unsigned = uri(server.settings().get(store + ".endpoint"), folder, "plain");
      assertThat(send(HttpRequest.newBuilder(unsigned)).statusCode()).isEqualTo(403);
      folder.delete("a b/ü+%20=*~'&.txt");
      folder.delete("missing");
      assertThat(folder.list()).containsExactly("plain");
      assertThat(other.list()).containsExactly("other");
    }
  }

  @Test
  void proxySpoilsOnlyTheRequestsThatItIsToldTo() throws Exception {
    ObjectServer server = ObjectServer.azure();
    try (ObjectFolder folder = server.newBucket();
        ObjectProxy proxy = server.proxy()) {
      Function<String, HttpRequest.Builder> get =
          key ->
              HttpRequest.newBuilder(
                  uri(
                      proxy.settings().get("azure.endpoint"),
                      folder,
                      key + "?" + server.sas("rwc")));
      Function<String, HttpRequest.Builder> put =
          key ->
              get.apply(key)
                  .header("x-ms-blob-type", "BlockBlob")
                  .PUT(HttpRequest.BodyPublishers.ofString("12345678"));

      proxy.once(request -> request.key().equals("cut"), Fault.CUT_REQUEST);
      proxy.once(request -> request.key().equals("lost"), Fault.LOSE_REPLY);
      proxy.always(request -> request.key().equals("busy"), Fault.answer(503));
      proxy.once(request -> request.method().equals("GET"), Fault.CUT_REPLY);
      Fault.Hold hold = proxy.hold(request -> request.key().equals("held"));
      assertThatThrownBy(() -> send(put.apply("cut"))).isInstanceOf(IOException.class);
      assertThatThrownBy(() -> send(put.apply("lost"))).isInstanceOf(IOException.class);
      assertThat(send(put.apply("busy")).statusCode()).isEqualTo(503);
      assertThat(send(put.apply("busy")).statusCode()).isEqualTo(503);
      assertThatThrownBy(() -> send(get.apply("lost"))).isInstanceOf(IOException.class);
      assertThat(send(get.apply("lost")).body()).isEqualTo("12345678");
      CompletableFuture<?> held =
          client.sendAsync(put.apply("held").build(), HttpResponse.BodyHandlers.discarding());
      hold.awaitRequest();
      assertThat(folder.list()).containsExactly("lost");
      hold.release();
      held.join();

      assertThat(folder.list()).containsExactly("held", "lost");
      assertThat(proxy.exchanges())
          .extracting(e -> e.request().key(), e -> e.status(), e -> e.bytesUp(), e -> e.bytesDown())
          .containsExactly(
              tuple("cut", 0, 4L, 0L),
              tuple("lost", 201, 8L, 0L),
              tuple("busy", 503, 0L, 0L),
              tuple("busy", 503, 0L, 0L),
              tuple("lost", 200, 0L, 4L),
              tuple("lost", 200, 0L, 8L),
              tuple("held", 201, 8L, 0L));
    }
  }

  private HttpResponse<String> send(HttpRequest.Builder request) throws Exception {
    return client.send(request.build(), HttpResponse.BodyHandlers.ofString(UTF_8));
  }

  private static URI uri(String endpoint, ObjectFolder bucket, String key) {
    return URI.create(endpoint + "/" + bucket.url().replaceAll("^\\w+://|@.*", "") + "/" + key);
  }
}
