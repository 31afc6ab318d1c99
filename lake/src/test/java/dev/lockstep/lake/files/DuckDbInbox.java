package dev.lockstep.lake.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.ValueSource;

/** For tests of how files are read, which is the same for every destination. */
@ParameterizedClass
@ValueSource(strings = "duckdb")
abstract class DuckDbInbox extends InboxFolder {
  final void assertTypes(String... expected) {
    assertThat(destination.rows("select column_name || ' ' || column_type from (describe t)"))
        .containsExactly(expected);
  }

  static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(packed)) {
      out.write(text.getBytes(UTF_8));
    }
    return packed.toByteArray();
  }
}
