package dev.lockstep.cli.notices;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.text.Errors;
import java.io.File;
import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Writes THIRD-PARTY.txt for the jars in the distribution archive, and fails if the licence terms
 * of any jar are not met.
 */
public final class Notices {
  private static final String FILE = "THIRD-PARTY.txt";
  private static final Pattern LEGAL_FILE =
      Pattern.compile("(?i)(.*/)?[^/]*(licen[cs]e|notice|copying)[^/]*(?<!\\.class)");
  private static final String INTRODUCTION =
      """
      Lockstep is under the Apache License 2.0; see LICENSE. It bundles these libraries, unchanged.
      The texts of their licences follow the list, and then the notices that their jars hold.
      """;

  private final Path home;
  private final Path licenceFolder;
  private final List<Path> origins;
  private final Properties copyrights = new Properties();

  private final StringBuilder libraries = new StringBuilder();
  private final Set<Licence> licences = EnumSet.noneOf(Licence.class);
  private final Map<String, Set<String>> jarsByNotice = new LinkedHashMap<>();

  /**
   * Prepares to read the jars in the archive's folder, {@code home}.
   *
   * @param origins the jars in the local Maven repository that the bundled ones were copied from
   */
  Notices(Path home, Path licenceFolder, List<Path> origins) throws IOException {
    this.home = home;
    this.licenceFolder = licenceFolder;
    this.origins = origins;
    try (Reader lines = Files.newBufferedReader(licenceFolder.resolve("copyrights.properties"))) {
      copyrights.load(lines);
    }
  }

  /** The arguments are the archive's folder, the folder of licence texts, and class path files. */
  public static void main(String[] arguments) throws IOException {
    List<Path> origins = new ArrayList<>();
    for (String file : List.of(arguments).subList(2, arguments.length)) {
      for (String jar : Files.readString(Path.of(file)).strip().split(File.pathSeparator)) {
        origins.add(Path.of(jar));
      }
    }
    Path home = Path.of(arguments[0]);
    try {
      Files.writeString(
          home.resolve(FILE), new Notices(home, Path.of(arguments[1]), origins).text());
    } catch (LockstepException e) {
      System.err.println("error: " + e.getMessage());
      System.exit(1);
    }
  }

  String text() throws IOException {
    try (Stream<Path> files = Files.walk(home.resolve("lib"))) {
      for (Path jar : files.filter(file -> file.toString().endsWith(".jar")).sorted().toList()) {
        try (ZipFile entries = new ZipFile(jar.toFile())) {
          if (entries.getEntry("META-INF/maven/dev.lockstep/") == null) {
            add(jar, legalFiles(entries));
          }
        }
      }
    }
    StringBuilder text = new StringBuilder(INTRODUCTION).append(libraries);
    for (Licence licence : licences) {
      text.append(
          section(licence.toString(), Files.readString(licenceFolder.resolve(licence + ".txt"))));
    }
    jarsByNotice.forEach(
        (notice, jars) -> text.append(section("From " + String.join("\nand ", jars), notice)));
    return text.toString();
  }

  private void add(Path jar, Map<String, String> legalFiles) {
    String name = jar.getFileName().toString();
    Pom pom = new Pom(origin(name));
    Licence licence =
        Licence.among(pom.licences())
            .orElseThrow(
                () ->
                    Errors.refused(
                        "%s has no known licence: its POM names %s. Leave it out, or add its licence to Licence.",
                        name, pom.licences()));
    licences.add(licence);
    libraries.append(
        "\n%s\n  %s\n  %s\n".formatted(pom.coordinates(), home.relativize(jar), licence));

    String copyright = copyrights.getProperty(pom.group());
    if (copyright != null) {
      libraries.append("  ").append(copyright).append('\n');
    } else if (licence.needsCopyrightLine() && legalFiles.isEmpty()) {
      throw Errors.refused(
          "%s is under %s, but holds no copyright line. Add the copyright line of %s to"
              + " copyrights.properties.",
          name, licence, pom.group());
    }
    if (licence.needsSource()) {
      String source =
          pom.source()
              .orElseThrow(
                  () ->
                      Errors.refused(
                          "%s is under %s, but its POM does not say where its source is. Leave it out.",
                          name, licence));
      libraries.append(
          "  Its source is at %s\n  You may replace the jar with another version.\n"
              .formatted(source));
    }
    legalFiles
        .values()
        .forEach(
            notice -> jarsByNotice.computeIfAbsent(notice, unused -> new TreeSet<>()).add(name));
  }

  /** Returns the folder that holds a jar's POM. DuckDB's "nolib" jar shares the full jar's POM. */
  private Path origin(String name) {
    return origins.stream()
        .filter(origin -> origin.endsWith(name.replace("-nolib.jar", ".jar")))
        .map(origin -> requireNonNull(origin.getParent()))
        .findFirst()
        .orElseThrow(
            () ->
                Errors.refused(
                    "%s has no known licence, as it is not one of Maven's dependencies. Leave it out.",
                    name));
  }

  private static Map<String, String> legalFiles(ZipFile jar) throws IOException {
    Map<String, String> texts = new TreeMap<>();
    for (ZipEntry entry : Collections.list(jar.entries())) {
      if (LEGAL_FILE.matcher(entry.getName()).matches()) {
        texts.put(entry.getName(), new String(jar.getInputStream(entry).readAllBytes(), UTF_8));
      }
    }
    return texts;
  }

  private static String section(String title, String body) {
    return "\n%s\n%s\n\n%s\n".formatted("=".repeat(100), title, body.stripTrailing());
  }
}
