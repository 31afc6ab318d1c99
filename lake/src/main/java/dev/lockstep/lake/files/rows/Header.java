package dev.lockstep.lake.files.rows;

import static java.util.Objects.requireNonNull;

import dev.lockstep.connector.TypeHints;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * The names of a grid's columns.
 *
 * @param line the row that gives them; 0 if there is none
 * @param names by position, distinct without regard to case
 * @param width the number of cells in that row
 */
public record Header(long line, SortedMap<Integer, String> names, int width) {
  private static final Pattern WORD_BREAK = Pattern.compile("(?<=\\p{L})[-_ ]+(?=[\\p{L}\\p{N}])");

  /** Builds the header from a row. Duplicate names are numbered: x, x_2, x_3. */
  public static Header of(FileRow row) {
    Set<String> taken = caseless(row.values().stream().map(Header::name).toList());
    Set<String> seen = caseless(List.of());
    SortedMap<Integer, String> names = new TreeMap<>();
    for (int position : row.filled()) {
      String name = name(requireNonNull(row.at(position)));
      names.put(position, seen.add(name) ? name : unused(name, taken));
    }
    return new Header(row.number(), names, row.cells().size());
  }

  /** For a grid without a header, whose rows have this many cells. */
  public static Header absent(int width) {
    BitSet all = new BitSet();
    all.set(0, width);
    return new Header(0, new TreeMap<>(), width).withGeneratedNames(all);
  }

  /** This header with generated names for those of the given positions that have none. */
  public Header withGeneratedNames(BitSet positions) {
    Set<String> taken = caseless(List.copyOf(names.values()));
    SortedMap<Integer, String> all = new TreeMap<>(names);
    positions.stream()
        .forEach(position -> all.computeIfAbsent(position, at -> unused(numbered(at), taken)));
    return new Header(line, all, width);
  }

  /**
   * This header with the table's spelling of each name that differs only in spaces, hyphens and
   * underscores. Otherwise the values would go to a new column, and the old column would go stale.
   */
  public Header withStoredNames(TypeHints hints) {
    List<String> unfed = new ArrayList<>(hints.writtenBesides(List.copyOf(names.values())));
    SortedMap<Integer, String> all = new TreeMap<>(names);
    all.replaceAll(
        (position, name) -> {
          List<String> alike =
              unfed.stream().filter(other -> joined(other).equalsIgnoreCase(joined(name))).toList();
          if (alike.size() != 1 || hints.knows(name)) {
            return name;
          }
          unfed.remove(alike.get(0));
          return alike.get(0);
        });
    return new Header(line, all, width);
  }

  /** Whether a row is the header again, as in files that were joined or printed by page. */
  public boolean isRepeatedBy(FileRow row) {
    if (line == 0 || names.size() < 2) {
      return false;
    }
    for (Map.Entry<Integer, String> name : names.entrySet()) {
      Cell cell = row.at(name.getKey());
      if (cell == null || !cell.trimmed().equals(name.getValue())) {
        return false;
      }
    }
    return true;
  }

  private static String joined(String name) {
    return WORD_BREAK.matcher(name).replaceAll("");
  }

  /** What a column without a name is called. Positions count from 0, and names from 1. */
  public static String numbered(int position) {
    return "column" + (position + 1);
  }

  private static String unused(String name, Set<String> taken) {
    String unused = name;
    for (int number = 2; !taken.add(unused); number++) {
      unused = name + "_" + number;
    }
    return unused;
  }

  private static Set<String> caseless(List<String> names) {
    Set<String> set = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    set.addAll(names);
    return set;
  }

  /**
   * Normalizes a column name: wrapped lines are joined, and decomposed accents from macOS are
   * composed.
   */
  public static String name(Cell cell) {
    String line = String.join(" ", cell.trimmed().lines().map(String::strip).toList());
    return Normalizer.normalize(line.replace('\u00A0', ' '), Normalizer.Form.NFC);
  }
}
