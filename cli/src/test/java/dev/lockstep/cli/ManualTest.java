package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The guides work as written, and the manual's links lead somewhere. */
final class ManualTest {
  private static final Pattern RELATIVE_LINK =
      Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");
  private static final Pattern HEADING = Pattern.compile("(?m)^#+ (.*)$");

  @Test
  void guidesRunAsWritten(@TempDir Path folder) throws Exception {
    List<String> guides = pages("docs/guides").stream().map(Path::toString).toList();
    List<String> command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-cp",
                System.getProperty("java.class.path"),
                GuideRunner.class.getName()));
    command.addAll(guides);

    Ended runner = new Shell(folder).run(command.toArray(String[]::new));

    assertThat(runner.exited(0).out().lines()).isNotEmpty().containsExactlyElementsOf(guides);
  }

  @Test
  void everyRelativeLinkLeadsToAFileAndItsHeading() throws IOException {
    List<String> broken = new ArrayList<>();
    int links = 0;
    for (Path page : pages("README.md", "CHANGELOG.md", "docs", "examples")) {
      for (MatchResult link : RELATIVE_LINK.matcher(prose(page)).results().toList()) {
        links++;
        Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
        String anchor = link.group(2);
        if (!Files.exists(target) || (anchor != null && !anchors(target).contains(anchor))) {
          broken.add(Shell.CHECKOUT.relativize(page) + ": " + link.group());
        }
      }
    }

    assertThat(links).isPositive();
    assertThat(broken).isEmpty();
  }

  private static List<Path> pages(String... roots) throws IOException {
    List<Path> pages = new ArrayList<>();
    for (String root : roots) {
      try (Stream<Path> files = Files.walk(Shell.CHECKOUT.resolve(root))) {
        files.filter(file -> file.toString().endsWith(".md")).sorted().forEach(pages::add);
      }
    }
    return pages;
  }

  /** A page without its code blocks, whose comments would look like headings. */
  private static String prose(Path page) throws IOException {
    return Files.readString(page).replaceAll("(?ms)^```.*?^```$", "");
  }

  /** The anchors that GitHub gives a page's headings. */
  private static List<String> anchors(Path page) throws IOException {
    return HEADING
        .matcher(prose(page))
        .results()
        .map(heading -> heading.group(1).toLowerCase(Locale.ROOT))
        .map(title -> title.replaceAll("(?U)[^\\w -]", "").replace(' ', '-'))
        .toList();
  }
}
