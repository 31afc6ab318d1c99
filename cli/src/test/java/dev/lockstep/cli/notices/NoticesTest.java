package dev.lockstep.cli.notices;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class NoticesTest {
  private static final Path LICENCES =
      Path.of(System.getProperty("lockstep.root"), "cli/src/main/licences");

  @TempDir Path folder;
  private final List<Path> origins = new ArrayList<>();

  @Test
  void licenceIsInheritedAndANoticeIsCarriedOnce() throws IOException {
    pom("parent", licences("The Apache Software License, Version 2.0"));
    String parent =
        "<parent><groupId>org.example</groupId><artifactId>parent</artifactId><version>1</version></parent>";
    bundle("a", parent, "META-INF/NOTICE.txt");
    bundle("b", parent, "META-INF/NOTICE.txt");

    assertThat(notices())
        .contains(
            "org.example:a:1\n  lib/a-1.jar\n  Apache-2.0\n",
            "TERMS AND CONDITIONS FOR USE",
            "From a-1.jar\nand b-1.jar")
        .containsOnlyOnce("text of META-INF/NOTICE.txt");
  }

  @Test
  void ofTwoLicencesTheLessDemandingIsTaken() throws IOException {
    bundle("a", licences("LGPL-2.1-or-later", "Apache-2.0"), "License.class");

    assertThat(notices()).contains("  Apache-2.0\n").doesNotContain("LGPL", "text of");
  }

  @ParameterizedTest
  @CsvSource({
    "'', LICENSE, has no known licence",
    "GPL-3.0, LICENSE, its POM names [GPL-3.0]",
    "Apache License 2.0 with Commons Clause, LICENSE, has no known licence",
    "MIT, A.class, holds no copyright line",
    "LGPL-2.1-or-later, LICENSE, where its source is"
  })
  void libraryWhoseTermsAreUnknownOrUnmetIsRefused(String licence, String entry, String complaint)
      throws IOException {
    bundle("a", licence.isEmpty() ? "" : licences(licence), entry);

    assertThatThrownBy(this::notices).hasMessageContainingAll("a-1.jar", complaint);
  }

  @Test
  void jarThatMavenDidNotBringIsRefused() throws IOException {
    bundle("a", licences("Apache-2.0"), "LICENSE");
    origins.clear();

    assertThatThrownBy(this::notices).hasMessageContainingAll("a-1.jar", "no known licence");
  }

  private String notices() throws IOException {
    return new Notices(folder, LICENCES, origins).text();
  }

  private static String licences(String... names) {
    return "<licenses><license><name>"
        + String.join("</name></license><license><name>", names)
        + "</name></license></licenses>";
  }

  private Path pom(String artifact, String body) throws IOException {
    Path version =
        Files.createDirectories(folder.resolve("repository/org/example/" + artifact + "/1"));
    Files.writeString(
        version.resolve(artifact + "-1.pom"),
        "<project xmlns='http://maven.apache.org/POM/4.0.0'><groupId>org.example</groupId><artifactId>%s</artifactId>%s</project>"
            .formatted(artifact, body));
    return version;
  }

  private void bundle(String artifact, String pomBody, String entry) throws IOException {
    String name = artifact + "-1.jar";
    origins.add(pom(artifact, pomBody).resolve(name));
    Path lib = Files.createDirectories(folder.resolve("lib"));
    try (ZipOutputStream jar = new ZipOutputStream(Files.newOutputStream(lib.resolve(name)))) {
      jar.putNextEntry(new ZipEntry(entry));
      jar.write(("text of " + entry).getBytes(UTF_8));
    }
  }
}
