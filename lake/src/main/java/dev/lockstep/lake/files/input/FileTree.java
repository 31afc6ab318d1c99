package dev.lockstep.lake.files.input;

import static java.util.Objects.requireNonNull;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.format.TableFormats;
import dev.lockstep.lake.storage.FolderDepth;
import dev.lockstep.lake.storage.PathEncoding;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.pipeline.Glob;
import dev.lockstep.text.Errors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Finds tables and their files. Table names are matched against directory listings, never resolved
 * as paths.
 *
 * @param root a folder of tables; or one file or a glob, which is then the table under any name
 */
public record FileTree(Path root) {

  public boolean isOneFile() {
    return Files.isRegularFile(root);
  }

  /** Whether the path or table name asks for .txt files, which are otherwise skipped as notes. */
  public boolean asksForTxt(String table) {
    return Stream.of(root.toString(), table).anyMatch(name -> new DataFile(root, name).isTxt());
  }

  private boolean isGlob() {
    return Glob.isPattern(root.toString()) && !Files.exists(root);
  }

  /** In an object store, a folder disappears when its last file is removed. */
  private boolean isEmptied() {
    return !Storage.isLocal(root) && !Files.exists(isGlob() ? base() : root);
  }

  /** The folder that file names are relative to. */
  Path base() {
    if (Files.isDirectory(root)) {
      return root;
    }
    Path base = requireNonNull(root.getParent());
    while (Glob.isPattern(base.toString()) && !Files.exists(base)) {
      base = requireNonNull(base.getParent());
    }
    return base;
  }

  public List<String> tables() {
    if (isGlob()) {
      throw Errors.refused("The files %s are one table. Give it a name without a wildcard.", root);
    } else if (isEmptied()) {
      return List.of();
    } else if (!Files.exists(root)) {
      throw missingRoot();
    }
    Set<String> names = new TreeSet<>();
    for (DataFile entry :
        isOneFile() ? List.of(oneFile()) : children(new TableFormats(), root, "")) {
      if (Files.isDirectory(entry.path())) {
        names.add(entry.name());
      } else if (entry.format() != DataFile.Format.UNKNOWN) {
        names.add(entry.table());
      }
    }
    return List.copyOf(names);
  }

  /** A table's files in order of name; absent if there is neither such a file nor such a folder. */
  public Optional<List<DataFile>> files(String table) {
    if (isEmptied()) {
      return isGlob() ? Optional.of(List.of()) : Optional.empty();
    } else if (!Files.isDirectory(base())) {
      throw missingRoot();
    }
    if (!Files.isDirectory(root) && !isGlob()) {
      return isOneFile() ? Optional.of(List.of(oneFile())) : Optional.empty();
    }
    List<String> pattern = pattern(table);
    List<DataFile> entries = new ArrayList<>();
    TableFormats formats = new TableFormats();
    match(formats, base(), "", pattern, 1, entries);
    List<DataFile> files = new ArrayList<>();
    entries.forEach(entry -> collect(formats, entry, 1, files));
    boolean absent = entries.isEmpty() && pattern.stream().noneMatch(Glob::isPattern);
    return absent ? Optional.empty() : Optional.of(files.stream().distinct().toList());
  }

  /** Whether files put in or below a folder could be taken for the table's. */
  public boolean wouldRead(String table, Path folder) {
    if (!folder.startsWith(base()) || !(Files.isDirectory(root) || isGlob())) {
      return false;
    }
    List<String> pattern = pattern(table);
    Path below = base().relativize(folder);
    for (int i = 0; i < Math.min(pattern.size(), below.getNameCount()); i++) {
      String name = below.getName(i).toString();
      if (isHidden(name) || !Glob.matches(pattern.get(i), name)) {
        return false;
      } else if (pattern.get(i).equals("**")) {
        break;
      }
    }
    return true;
  }

  /** One name or glob for each level of folders; {@code **} stands for any number of levels. */
  private List<String> pattern(String table) {
    String path = isGlob() ? base().relativize(root).toString() : table;
    return Arrays.stream(path.split("/")).filter(part -> !part.isEmpty()).toList();
  }

  /**
   * The pattern that finds a table's files in another folder with the same structure, such as an
   * archive.
   */
  public String patternOf(String table) {
    return Files.isDirectory(root) || isGlob() || !isNamedAsFile()
        ? String.join("/", pattern(table))
        : Storage.name(root);
  }

  /** Refuses a root that is gone from a disk, unless it is one file that may have been archived. */
  public void refuseMissingRoot(boolean archives) {
    boolean mayBeArchived = archives && isNamedAsFile();
    if (Storage.isLocal(root) && !Files.exists(root) && !mayBeArchived) {
      throw missingRoot();
    }
  }

  /** When the root no longer exists, only its name shows whether it was a file or a folder. */
  private boolean isNamedAsFile() {
    return oneFile().format() != DataFile.Format.UNKNOWN || oneFile().isTxt();
  }

  private DataFile oneFile() {
    return new DataFile(root, root.getFileName().toString());
  }

  private static void match(
      TableFormats formats,
      Path folder,
      String prefix,
      List<String> pattern,
      int depth,
      List<DataFile> found) {
    if (pattern.isEmpty()) {
      return;
    }
    FolderDepth.check(folder, depth);
    String part = pattern.get(0);
    List<String> rest = pattern.subList(1, pattern.size());
    boolean anyLevels = part.equals("**") && !rest.isEmpty();
    if (anyLevels) {
      match(formats, folder, prefix, rest, depth, found);
    }
    for (DataFile entry : children(formats, folder, prefix)) {
      boolean isFolder = Files.isDirectory(entry.path());
      boolean named = Glob.matches(part, entry.path().getFileName().toString());
      if (!rest.isEmpty()) {
        if (named && isFolder) {
          match(
              formats,
              entry.path(),
              entry.name() + "/",
              anyLevels ? pattern : rest,
              depth + 1,
              found);
        }
      } else if (named
          || (!isFolder
              && entry.format() != DataFile.Format.UNKNOWN
              && entry.table().equals(prefix + part))) {
        found.add(entry);
      }
    }
  }

  private static void collect(
      TableFormats formats, DataFile entry, int depth, List<DataFile> files) {
    if (!Files.isDirectory(entry.path())) {
      files.add(entry);
      return;
    }
    FolderDepth.check(entry.path(), depth);
    children(formats, Storage.listedRecursively(entry.path()), entry.name() + "/")
        .forEach(child -> collect(formats, child, depth + 1, files));
  }

  private LockstepException missingRoot() {
    return Errors.refused("There is no file or folder %s. Check the source's path.", root);
  }

  /** Hidden files, the markers that Spark leaves, and Excel's lock files. */
  private static boolean isHidden(String name) {
    return PathEncoding.isHidden(name) || name.startsWith("~$");
  }

  private static List<DataFile> children(TableFormats formats, Path folder, String prefix) {
    try (Stream<Path> paths = Files.list(folder)) {
      return formats.plainEntries(folder, paths.toList()).stream()
          .filter(path -> !isHidden(path.getFileName().toString()))
          .sorted()
          .map(path -> new DataFile(path, prefix + path.getFileName()))
          .toList();
    } catch (IOException e) {
      throw new DataFile(folder, prefix).unreadable(e);
    }
  }
}
