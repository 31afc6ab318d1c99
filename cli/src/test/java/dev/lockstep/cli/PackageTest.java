package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.InFullRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Builds the archive, unpacks it read-only in a path with spaces, and runs it through a link as a
 * user who is not root.
 */
final class PackageTest {
  private static Path place;
  private static Path home;
  private static Path work;
  private static List<String> asUser;
  private static Map<Path, String> unpacked;

  @BeforeAll
  static void install(@TempDir Path temporary) throws Exception {
    place = temporary;
    Shell shell = new Shell(place);
    String archive =
        shell
            .run(Shell.CHECKOUT.resolve("package").toString(), "my archives")
            .exited(0)
            .out()
            .strip();
    String name = shell.lockstep("--version").out().strip().replace(' ', '-');
    assertThat(archive).endsWith("/my archives/" + name + ".tar.gz");
    shell
        .export("ARCHIVE", archive)
        .export("NAME", name)
        .script(
            """
        mkdir 'my tools' links work
        tar -xzf "$ARCHIVE" -C 'my tools'
        rm "$ARCHIVE"
        ln -s "../my tools/$NAME/bin/lockstep" links/first
        ln -s "$PWD/links/first" links/lockstep
        chmod 755 . 'my tools' links
        chmod 777 work
        chmod -R a-w 'my tools'
        """)
        .exited(0);
    home = place.resolve("my tools").resolve(name).toRealPath();
    work = place.resolve("work").toRealPath();
    unpacked = contents();
    asUser =
        shell.run("id", "-u").out().equals("0\n")
            ? List.of(
                "setpriv",
                "--reuid=nobody",
                "--regid=" + shell.run("id", "-g", "nobody").out().strip(),
                "--clear-groups")
            : List.of();
  }

  @AfterEach
  void nothingInItChanged() throws IOException {
    assertThat(contents()).isEqualTo(unpacked);
  }

  @Test
  void firstRunsAtOnceLeaveOneQuickStart() throws Exception {
    Path cache = work.resolve("cache/lockstep");
    Shell shell = shell().export("XDG_CACHE_HOME", work.resolve("cache").toString());
    shell
        .run(
            user(
                "sh",
                "-ec",
                "mkdir -p cache/lockstep/killed; cd cache/lockstep/killed; touch -t 202001010000 used identity"))
        .exited(0);

    try (Shell.Started one = shell.spawn(Stream.of(lockstep("demo", "one")));
        Shell.Started other = shell.spawn(Stream.of(lockstep("--version")))) {
      assertQuiet(one.await(), "Order 42");
      assertQuiet(other.await(), "lockstep ");
    }
    assertThat(entries(cache)).as("entries, without the old one").hasSize(1);
    Path entry = entries(cache).get(0);

    shell.export("LOCKSTEP_JAVA_OPTS", "-Xlog:class+load,library:file=loaded");
    assertQuiet(
        shell.run(lockstep("show", "one/lockstep.yaml", "--table", "customers")), "Seville");
    assertThat(work.resolve("loaded"))
        .content()
        .contains(
            "dev.lockstep.cli.Main source: shared objects file",
            "org.duckdb.DuckDBDriver source: shared objects file",
            "Loaded library " + entry + "/lib/libduckdb_java.so");
    assertThat(entries(cache)).containsExactly(entry);

    // With the cache read-only no new entry can be made, which shows when the old one is passed
    // over.
    shell.run("chmod", "a-w", cache.toString(), cache + "/lock").exited(0);
    assertThat(usesCache(shell)).isTrue();
    for (Path copy : List.of(only(entry.resolve("lib"), "mariadb-*"), entry.resolve("identity"))) {
      FileTime time = Files.getLastModifiedTime(copy);
      Files.setLastModifiedTime(copy, FileTime.from(time.toInstant().plusSeconds(5)));
      assertThat(usesCache(shell)).as("after a change of what %s stands for", copy).isFalse();
      Files.setLastModifiedTime(copy, time);
      assertThat(usesCache(shell)).isTrue();
    }
    Files.delete(only(entry.resolve("lib"), "libduckdb*"));
    assertThat(usesCache(shell)).as("after a cleaner took a file").isFalse();
  }

  @Test
  @InFullRun
  void demoRunsWithNoWritableCache() throws Exception {
    assertQuiet(
        shell().export("XDG_CACHE_HOME", home.toString()).run(lockstep("demo", "no cache")),
        "Order 42");
    assertQuiet(shell().run(lockstep("--version")), "lockstep ");
  }

  @Test
  void javaThatIsTooOldIsNamed() throws Exception {
    Path java = Files.createDirectories(work.resolve("old/bin")).resolve("java");
    Files.writeString(
        java, "#!/bin/sh\necho 'Unrecognized option: --enable-native-access' >&2\nexit 1\n");
    shell().run("chmod", "-R", "a+rx", "old").exited(0);

    shell()
        .export("JAVA_HOME", work + "/old")
        .run(lockstep("demo"))
        .exited(1)
        .complained("Java 17 or later", java.toString());
  }

  @ParameterizedTest
  @CsvSource({
    "sy, sync",
    "state i, import-dlt",
    "sync --full, --full-refresh",
    "check --js, --json",
    "sync --strategy s, scd2",
    "sync --naming s, snake_case",
    "sync --on-bad-value q, quarantine"
  })
  void bashCompletes(String typed, String offered) throws Exception {
    String script =
        "source \"$0\"; COMP_LINE=\"lockstep $1\"; COMP_WORDS=($COMP_LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); $(complete -p lockstep | grep -o '_complete[^ ]*'); echo \"${COMPREPLY[@]}\"";

    assertThat(
            shell()
                .run(
                    "bash",
                    "-c",
                    script,
                    home + "/share/bash-completion/completions/lockstep",
                    typed)
                .exited(0)
                .out())
        .isEqualToIgnoringWhitespace(offered);
  }

  @ParameterizedTest
  @CsvSource({
    "Linux, amd64, linux_amd64",
    "Linux, aarch64, linux_arm64",
    "Mac OS X, aarch64, osx_universal",
    "Mac OS X, x86_64, osx_universal"
  })
  void itHoldsEachPlatformsNativeLibrary(String system, String processor, String ending)
      throws IOException {
    try (ZipFile duckdb = new ZipFile(only(home.resolve("lib/duckdb"), "*.jar").toFile())) {
      assertThat(duckdb.getEntry(NativeLibrary.fileName(system, processor)).getName())
          .endsWith(ending);
    }
    assertThat(home.resolve("lib")).isDirectoryNotContaining("glob:**/libduckdb*");
  }

  @Test
  void itHoldsTheSchemaTheLicenceAndANoticeForEveryLibrary() throws IOException {
    for (String file :
        List.of("LICENSE", "docs/pipeline.schema.json", "examples/erp-to-postgres/crontab")) {
      assertThat(home.resolve(file)).hasSameBinaryContentAs(Shell.CHECKOUT.resolve(file));
    }
    List<String> jars =
        unpacked.keySet().stream()
            .map(Path::toString)
            .filter(file -> file.endsWith(".jar") && !file.contains("/lockstep-"))
            .toList();
    assertThat(jars).anyMatch(jar -> jar.startsWith("lib/cloud/azure-"));
    List<String> listed = Files.readAllLines(home.resolve("THIRD-PARTY.txt"));
    assertThat(listed.stream().flatMap(PackageTest::library).map(Library::jar))
        .containsAll(jars.stream().map(jar -> jar.replaceAll(".*/|-nolib", "")).toList());
    assertThat(listed).anyMatch(line -> line.startsWith("(LGPL-2.1-or-later) mariadb-java-client"));
    Path licences = home.resolve("licences");
    assertThat(licences.resolve("LGPL-2.1-or-later.txt"))
        .content()
        .contains("GNU LESSER GENERAL PUBLIC LICENSE");
    assertThat(only(licences.resolve("jars"), "avro-*").resolve("META-INF/NOTICE"))
        .content()
        .contains("Apache Avro");
    assertThat(only(licences.resolve("jars"), "postgresql-*").resolve("META-INF/LICENSE"))
        .content()
        .contains("PostgreSQL Global Development Group");
  }

  @Test
  void everyLibraryWhoseLicenceAsksForItHasItsCopyrightLine() throws IOException {
    String copyrights = Files.readString(home.resolve("licences/COPYRIGHTS.txt"));

    assertThat(
            Files.readAllLines(home.resolve("THIRD-PARTY.txt")).stream()
                .filter(line -> !line.contains("(Apache-2.0)") && !line.contains("(MIT-0)"))
                .flatMap(PackageTest::library))
        .isNotEmpty()
        .allMatch(
            library ->
                copyrights.contains("\n" + library.group() + ": Copyright")
                    || Files.exists(
                        home.resolve("licences/jars/" + library.jar().replace(".jar", "-jar"))));
  }

  private record Library(String group, String jar) {}

  private static Stream<Library> library(String line) {
    return Pattern.compile("\\(([^ :]+):([^ :]+):([^ :]+) - ")
        .matcher(line)
        .results()
        .map(found -> new Library(found.group(1), found.group(2) + "-" + found.group(3) + ".jar"));
  }

  /** Has no HOME. */
  private static Shell shell() {
    return new Shell(work).likeCron();
  }

  private static String[] user(String... command) {
    return Stream.concat(asUser.stream(), Stream.of(command)).toArray(String[]::new);
  }

  private static String[] lockstep(String... arguments) {
    return user(
        Stream.concat(Stream.of(place + "/links/lockstep"), Stream.of(arguments))
            .toArray(String[]::new));
  }

  private static boolean usesCache(Shell shell) throws Exception {
    assertQuiet(shell.run(lockstep("--version")), "lockstep ");
    return Files.readString(work.resolve("loaded")).contains("cli.Main source: shared objects");
  }

  private static void assertQuiet(Ended ended, String printed) {
    assertThat(ended.exited(0).out()).contains(printed);
    assertThat(ended.err()).isEmpty();
  }

  private static List<Path> entries(Path cache) throws IOException {
    try (Stream<Path> files = Files.list(cache)) {
      return files.filter(Files::isDirectory).toList();
    }
  }

  private static Path only(Path folder, String glob) throws IOException {
    try (var files = Files.newDirectoryStream(folder, glob)) {
      return files.iterator().next();
    }
  }

  /** A file's ctime moves with any change to it, even one that puts its modification time back. */
  private static Map<Path, String> contents() throws IOException {
    Map<Path, String> contents = new TreeMap<>();
    try (Stream<Path> files = Files.walk(home)) {
      for (Path file : files.toList()) {
        contents.put(
            home.relativize(file), Files.size(file) + " " + Files.getAttribute(file, "unix:ctime"));
      }
    }
    return contents;
  }
}
