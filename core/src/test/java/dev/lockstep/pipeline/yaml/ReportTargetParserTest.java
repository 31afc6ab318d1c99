package dev.lockstep.pipeline.yaml;

import static dev.lockstep.Refusals.assertWrongUsage;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.lockstep.pipeline.PipelineSpec;
import dev.lockstep.pipeline.PipelineText;
import dev.lockstep.pipeline.ReportTargets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class ReportTargetParserTest {
  @TempDir Path folder;

  private PipelineSpec read(String yaml) {
    return PipelineText.read(
        folder, "tables: [t]\n" + yaml, Map.of("TOKEN", "s3cret", "BROKEN", "s3cret\r\nX: y"));
  }

  @Test
  void readsEveryKeyAndPrintsNoSecret() {
    PipelineSpec spec =
        read(
            """
            loki:
              url: http://localhost:3100
              labels: {env: prod, shard: 07, site: "${SITE:-}"}
              tenant: team-a
              authorization: Bearer ${TOKEN}
            webhook: https://chat.example.com/hooks/a@b/${TOKEN}?sig=a%2Fb
            """);

    ReportTargets.Loki loki = spec.reportTargets().loki();
    assertThat(loki.labels()).isEqualTo(Map.of("env", "prod", "shard", "07"));
    assertThat(loki.push().headers())
        .isEqualTo(Map.of("X-Scope-OrgID", "team-a", "Authorization", "Bearer s3cret"));
    assertThat(spec.reportTargets().webhook().uri())
        .hasToString("https://chat.example.com/hooks/a@b/s3cret?sig=a%2Fb");
    assertThat(spec.toString()).doesNotContain("s3cret");
  }

  @Test
  void receiversOutliveFlags() {
    PipelineSpec spec = read("webhook: http://localhost/hook");

    PipelineSpec changed =
        spec.including(List.of("t")).excluding(List.of("u")).overriding("key", List.of("id"));

    assertThat(changed.reportTargets())
        .isEqualTo(spec.reportTargets())
        .isNotEqualTo(ReportTargets.NONE);
  }

  @ParameterizedTest
  @CsvSource({
    "http://localhost:3100, http://localhost:3100/loki/api/v1/push",
    "http://[::1]:3100/, http://[::1]:3100/loki/api/v1/push",
    "https://example.com/logs?a=b, https://example.com/logs/loki/api/v1/push?a=b",
    "https://me:pw@example.com/loki/api/v1/push/, https://example.com/loki/api/v1/push"
  })
  void pushPathIsAddedOnce(String url, String push) {
    assertThat(read("loki: " + url).reportTargets().loki().push().uri()).hasToString(push);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "webhook:",
        "webhook: ${URL:-}",
        "loki:",
        "loki: ''",
        "loki: {url: '${URL:-}', tenant: a}"
      })
  void emptyValueMeansNone(String yaml) {
    assertThat(read(yaml).reportTargets()).isEqualTo(ReportTargets.NONE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          webhook: example.com/s3cret                            | must start with http://
          webhook: ftp://example.com/s3cret                      | must start with http://
          webhook: http:///s3cret                                | and a host
          webhook: http://example.com/s3cret path                | not a valid URL
          webhook: http://example.com:99999/s3cret               | needs a port
          webhook: http://example.com/s3cret#x                   | %23
          webhook: {url: 'http://example.com/s3cret'}            | webhook takes text
          webhook: ${UNSET}                                      | UNSET is not set
          loki: http://me:s3cret@x@example.com                   | not a valid URL
          loki: http://me:s3cret/x@example.com                   | not a valid URL
          loki: http://my_loki:3100                              | without "_"
          loki: {tenant: a}                                      | needs a url
          loki: {url: 'http://h', tenent: s3cret}                | Did you mean "tenant"?
          loki: {url: 'http://h', authorization:Bearer s3cret}   | Unknown key under loki
          loki: {url: 'http://h', authorization: '${BROKEN}'}    | line break
          loki: {url: 'http://h', tenant: '${BROKEN}'}           | line break
          loki: {url: 'http://a:s3cret@h', authorization: b}     | Keep one
          loki: {url: 'http://h', labels: [a]}                   | must be a mapping
          loki: {url: 'http://h', labels: {my-env: a}}           | "my-env" is not valid
          loki: {url: 'http://h', labels: {1st: a}}              | "1st" is not valid
          loki: {url: 'http://h', labels: {job: a}}              | "job" is reserved
          loki: {url: 'http://h', labels: {table: a}}            | "table" is reserved
          loki: {url: 'http://h', labels: {__name__: a}}         | is reserved
          """)
  void mistakeNamesItsLineAndNoSecret(String yaml, String words) {
    assertWrongUsage(() -> read(yaml), "line 2: ", words);
    assertThat(catchThrowable(() -> read(yaml))).hasNoCause().message().doesNotContain("s3cret");
  }

  @Test
  void labelsStayWithinLokisLimits() {
    assertThat(read(withLabels(13, "é".repeat(1024))).reportTargets().loki().labels()).hasSize(13);
    assertWrongUsage(() -> read(withLabels(14, "a")), "line 4: ", "at most 13");
    assertWrongUsage(() -> read(withLabels(1, "é".repeat(1025))), "line 5: ", "2,048 bytes");
  }

  private static String withLabels(int count, String value) {
    return IntStream.range(0, count)
        .mapToObj(n -> "    l" + n + ": " + value)
        .collect(joining("\n", "loki:\n  url: http://localhost\n  labels:\n", ""));
  }
}
