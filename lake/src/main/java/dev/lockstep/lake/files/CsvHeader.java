package dev.lockstep.lake.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lockstep.text.Errors;
import java.io.BufferedInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/** A CSV file's first line: its column names, and the delimiter that it shows. */
record CsvHeader(char delimiter, List<String> names) {
  private static final List<Character> DELIMITERS = List.of(',', ';', '\t', '|');
  private static final int MOST_BYTES = 1 << 20;
  private static final int MOST_COLUMNS = 1600;

  /** Refuses a first line that is not a header of distinct names in UTF-8. */
  static CsvHeader read(DataFile file) {
    String line = firstLine(file).replaceFirst("^\uFEFF", "");
    if (line.isBlank()) {
      throw Errors.refused(
          "%s is empty, or starts with an empty line. It needs a header on line 1.", file.path());
    }
    String unquoted = line.replaceAll("\"[^\"]*\"", "");
    char delimiter = ',';
    for (char candidate : DELIMITERS) {
      if (count(unquoted, candidate) > count(unquoted, delimiter)) {
        delimiter = candidate;
      }
    }
    List<String> names = split(line, delimiter);
    if (names.size() > MOST_COLUMNS) {
      throw Errors.refused(
          "%s has over %d columns, the limit. Split it.", file.path(), MOST_COLUMNS);
    }
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : names) {
      if (name.isEmpty() || !seen.add(name)) {
        throw Errors.refused(
            "%s, line 1: column %d has %s. The first line must be a header of distinct names.",
            file.path(),
            seen.size() + 1,
            name.isEmpty() ? "no name" : "the name \"" + name + "\" again");
      }
    }
    return new CsvHeader(delimiter, names);
  }

  private static long count(String text, char wanted) {
    return text.chars().filter(character -> character == wanted).count();
  }

  private static String firstLine(DataFile file) {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    try (InputStream in = new BufferedInputStream(Files.newInputStream(file.path()))) {
      boolean quoted = false;
      for (int next = in.read();
          next >= 0 && (quoted || (next != '\n' && next != '\r'));
          next = in.read()) {
        if (next == 0) {
          throw new CharacterCodingException();
        } else if (line.size() == MOST_BYTES) {
          throw Errors.refused(
              "%s has a header of over 1 MB. Look for an open quote.", file.path());
        }
        quoted ^= next == '"';
        line.write(next);
      }
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(line.toByteArray())).toString();
    } catch (CharacterCodingException e) {
      throw Errors.refused("%s is not UTF-8 text. Save it with the encoding UTF-8.", file.path());
    } catch (IOException e) {
      throw file.unreadable(e);
    }
  }

  private static List<String> split(String line, char delimiter) {
    List<String> names = new ArrayList<>();
    boolean quoted = false;
    int start = 0;
    for (int at = 0; at <= line.length(); at++) {
      if (at == line.length() || (!quoted && line.charAt(at) == delimiter)) {
        String name = line.substring(start, at).strip();
        boolean enclosed = name.length() > 1 && name.startsWith("\"") && name.endsWith("\"");
        names.add(
            enclosed ? name.substring(1, name.length() - 1).replace("\"\"", "\"").strip() : name);
        start = at + 1;
      } else {
        quoted ^= line.charAt(at) == '"';
      }
    }
    return names;
  }
}
