package dev.lockstep.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.InFullRun;
import dev.lockstep.testing.TakesTurns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Builds the archive, unpacks it read-only in a path with spaces, and runs it through a link as a
 * user who is not root and has no Java.
 */
final class PackageTest {
  private static final String JDK = System.getProperty("java.home");

  private static Path place;
  private static Path packages;
  private static Path home;
  private static Path work;
  private static List<String> asUser;
  private static Map<Path, String> unpacked;

  @BeforeAll
  static void install(@TempDir Path temporary) throws Exception {
    place = temporary;
    Shell shell = new Shell(place);
    String name = shell.lockstep("--version").out().strip().replace(' ', '-');
    packages = Path.of(packages(shell));
    shell
        .export("ARCHIVE", packages.resolve(name + ".tar.gz").toString())
        .export("NAME", name)
        .script(
            """
        mkdir 'my tools' links work
        tar -xzf "$ARCHIVE" -C 'my tools'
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

  /** The test command has built them already, for the Python tests too. */
  private static String packages(Shell shell) throws Exception {
    String built = System.getenv("LOCKSTEP_TEST_PACKAGES");
    if (built != null) {
      return built;
    }
    Ended ended = shell.run(Shell.CHECKOUT.resolve("package").toString(), "my archives").exited(0);
    return Path.of(ended.out().strip()).getParent().toString();
  }

  @AfterEach
  void nothingInItChanged() throws IOException {
    assertThat(contents()).isEqualTo(unpacked);
  }

  @Test
  @TakesTurns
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
            "Loaded library " + home + "/lib/libduckdb_java.so");
    assertThat(entries(cache)).containsExactly(entry);

    // With the cache read-only no new entry can be made, which shows when the old one is passed
    // over.
    shell.run("chmod", "a-w", cache.toString(), cache + "/lock").exited(0);
    assertThat(usesCache(shell)).isTrue();
    Path copy = only(entry.resolve("lib"), "mariadb-*");
    FileTime time = Files.getLastModifiedTime(copy);
    Files.setLastModifiedTime(copy, FileTime.from(time.toInstant().plusSeconds(5)));
    assertThat(usesCache(shell)).as("after a jar was replaced").isFalse();
    Files.setLastModifiedTime(copy, time);
    String identity = Files.readString(entry.resolve("identity"));
    Files.writeString(entry.resolve("identity"), "1" + identity);
    assertThat(usesCache(shell)).as("after another build was unpacked there").isFalse();
    Files.writeString(entry.resolve("identity"), identity);
    assertThat(usesCache(shell)).isTrue();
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
  void runtimeFindsTheSameServicesAsAWholeJdk() throws Exception {
    String classes = Shell.CHECKOUT.resolve("cli/target/test-classes").toString();
    String probe = RuntimeProbe.class.getName();
    String whole = shell().run(JDK + "/bin/java", "-cp", classes, probe).exited(0).out();

    assertThat(whole).contains("TLS_ECDHE", "x-MacRoman", "gennaio", "jar", "GSSAPI");
    assertThat(shell().run(home + "/runtime/bin/java", "-cp", classes, probe).exited(0).out())
        .isEqualTo(whole);
  }

  @Test
  @InFullRun
  void runtimeHasEveryModuleThatAClassNames() throws Exception {
    String jars =
        unpacked.keySet().stream()
            .filter(file -> file.startsWith("lib") && file.toString().endsWith(".jar"))
            .map(file -> home.resolve(file).toString())
            .collect(joining(":"));
    // As modules, and not on the class path, the jars would have to bring their optional libraries.
    String named =
        shell()
            .export("JDK", JDK)
            .export("JARS", jars)
            .script(
                """
                "$JDK/bin/jdeps" -J-XX:TieredStopAtLevel=1 --multi-release 17 --ignore-missing-deps \\
                  --list-deps -include '.*' -cp "$JARS" | grep -v 'JDK removed internal API'
                """)
            .exited(0)
            .out();
    String bundled = shell().run(home + "/runtime/bin/java", "--list-modules").exited(0).out();

    assertThat(named.lines().map(line -> line.strip().replaceAll("/.*", "")))
        .contains("jdk.httpserver")
        .isSubsetOf(bundled.lines().map(line -> line.replaceAll("@.*", "")).toList());
  }

  @ParameterizedTest
  @CsvSource({"bigquery, google-auth-library-oauth2-http-*", "snowflake, snowflake-jdbc-*"})
  void largeAddOnIsAFileOfItsOwnWithANoticeForEveryLibrary(
      String name, String library, @TempDir Path other) throws Exception {
    assertThat(home.resolve("lib").resolve(name)).doesNotExist();

    Path file = only(packages, "lockstep-" + name + "-*.tar");
    shell().run("tar", "-xf", file.toString(), "-C", other.toString()).exited(0);

    Path jars = other.resolve("lib").resolve(name);
    assertThat(only(jars, library)).isNotEmptyFile();
    List<String> listed =
        Files.readAllLines(other.resolve("THIRD-PARTY.txt")).stream()
            .flatMap(PackageTest::library)
            .map(Library::jar)
            .toList();
    assertThat(jars.toFile().list())
        .filteredOn(jar -> !jar.startsWith("lockstep-" + name))
        .isSubsetOf(listed);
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

  @Test
  void itHoldsOnlyThisPlatformsNativeLibraries() throws IOException {
    assertThat(unpacked.keySet().stream().map(Path::toString))
        .filteredOn(file -> file.matches("lib/lib[^/]*"))
        .hasSize(2);
    try (ZipFile sqlite = new ZipFile(only(home.resolve("lib"), "sqlite-*").toFile())) {
      assertThat(sqlite.stream().map(ZipEntry::getName))
          .contains("org/sqlite/JDBC.class")
          .noneMatch(name -> name.endsWith(".so") || name.endsWith(".dll"));
    }
  }

  @Test
  void everyLicenceThatANoticeNamesHasItsText() throws IOException {
    Path licences = home.resolve("licences");
    String notices =
        Files.readString(licences.resolve("NATIVE-LIBRARIES.txt"))
            + Files.readString(licences.resolve("SNOWFLAKE.txt")).replace("THIRD-PARTY.txt", "")
            + Files.readString(licences.resolve("SOURCE-CODE.txt"));

    assertThat(
            Pattern.compile("(?m)(?<=^\\()[^)]+|[\\w.-]+(?=\\.txt)")
                .matcher(notices)
                .results()
                .map(MatchResult::group))
        .contains("Unicode-DFS-2016", "GPL-2.0-only", "CDDL-1.0", "MPL-2.0", "RUNTIME")
        .allSatisfy(name -> assertThat(licences.resolve(name + ".txt")).isNotEmptyFile());
    assertThat(licences.resolve("GPL-2.0-only.txt")).content().contains("Version 2, June 1991");
    assertThat(home.resolve("runtime/legal/java.base/ASSEMBLY_EXCEPTION")).isNotEmptyFile();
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
            .filter(file -> file.matches("lib/.*\\.jar") && !file.contains("/lockstep-"))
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
    assertThat(listed)
        .as("inside Snowflake's driver")
        .anyMatch(line -> line.startsWith("(CDDL-1.0) Java Servlet API"));
    assertThat(only(licences.resolve("jars"), "bcprov-*").resolve("META-INF/LICENSE.md"))
        .content()
        .contains("Legion of the Bouncy Castle");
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

  /** Has no HOME, and a JAVA_HOME that would fail. */
  private static Shell shell() {
    return new Shell(work).likeCron().export("JAVA_HOME", "/nowhere");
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
