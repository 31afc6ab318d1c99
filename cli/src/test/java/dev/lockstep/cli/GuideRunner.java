package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Follows the guides that its arguments name, and prints the name of each one that worked.
 *
 * <p>It is a program of its own because the guides use relative paths, and a JVM cannot change its
 * working directory. For speed, {@code lockstep} runs inside this JVM. So does {@code sqlite3},
 * which the machine may lack. Any other command goes to the shell.
 */
final class GuideRunner {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^```(sh|text)\n(.*?)^```$");

  /** A here-document, or else a line together with the indented lines below it. */
  private static final Pattern COMMAND =
      Pattern.compile("(?m)^(?:.*<<'EOF'\n(?s:.*?)^EOF$|\\S.*(?:\n .*)*)");

  private static final Pattern LOCKSTEP =
      Pattern.compile("(?s)lockstep (.*?)(?: > (\\S+))?(?: +# exits with (\\d))?");

  private GuideRunner() {}

  public static void main(String[] guides) throws Exception {
    for (String guide : guides) {
      List<Path> before = workingFiles();
      follow(Path.of(guide));
      // The next guide starts in an empty folder again.
      Path finished = Files.createTempDirectory(Path.of("."), "finished");
      for (Path file : workingFiles()) {
        if (!before.contains(file) && !file.equals(finished)) {
          Files.move(file, finished.resolve(file.getFileName()));
        }
      }
      System.out.println(guide);
    }
  }

  private static List<Path> workingFiles() throws IOException {
    try (Stream<Path> files = Files.list(Path.of("."))) {
      return files.toList();
    }
  }

  private static void follow(Path guide) throws Exception {
    List<MatchResult> blocks = BLOCK.matcher(Files.readString(guide)).results().toList();
    assertThat(blocks).as(guide.toString()).map(block -> block.group(1)).contains("sh", "text");
    StringBuilder output = new StringBuilder();
    for (MatchResult block : blocks) {
      if (block.group(1).equals("text")) {
        assertThat(output.toString().replaceAll(" +", " "))
            .as(guide.toString())
            .containsPattern(shownLines(block.group(2)));
      } else {
        output.setLength(0);
        for (MatchResult command : COMMAND.matcher(block.group(2)).results().toList()) {
          output.append(run(command.group()));
        }
      }
    }
  }

  /** Matches these lines in order, with any others between them. "…" stands for any text. */
  private static String shownLines(String shown) {
    return shown
        .replaceAll(" +", " ")
        .lines()
        .map(line -> "^" + Pattern.quote(line).replace("…", "\\E.*\\Q") + "$")
        .collect(joining("(?s:.*?)", "(?m)", ""));
  }

  /** Runs one command, checks its exit code, and returns what it printed. */
  private static String run(String command) throws Exception {
    Matcher lockstep = LOCKSTEP.matcher(command);
    if (lockstep.matches()) {
      int code = lockstep.group(3) == null ? 0 : Integer.parseInt(lockstep.group(3));
      String out = Ended.inProcess(words(lockstep.group(1))).exited(code).out();
      if (lockstep.group(2) == null) {
        return out;
      }
      Files.writeString(Path.of(lockstep.group(2)), out);
      return "";
    }
    if (command.startsWith("sqlite3 ")) {
      String[] words = words(command);
      assertThat(words).as("sqlite3 FILE SQL").hasSize(3);
      sqlite(words[1], words[2]);
      return "";
    }
    return shell(command);
  }

  private static void sqlite(String file, String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + file);
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(sql);
    }
  }

  /** Lets the shell split a line, so that a mistake in a guide's quoting shows. */
  private static String[] words(String line) throws IOException, InterruptedException {
    return shell("printf '%s\\0' " + line).split("\0");
  }

  private static String shell(String command) throws IOException, InterruptedException {
    Process process =
        new ProcessBuilder("/bin/sh", "-ec", command).redirectErrorStream(true).start();
    String out = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.waitFor()).as("exit code of %s, after%n%s", command, out).isZero();
    return out;
  }
}
