package dev.lockstep.lake.delta;

import static java.util.stream.Collectors.toSet;

import dev.lockstep.lake.format.AdoptedFiles;
import dev.lockstep.lake.format.Draft;
import dev.lockstep.lake.format.TableFile;
import dev.lockstep.lake.format.TableVersion;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import dev.lockstep.text.Json;
import io.delta.kernel.defaults.internal.json.JsonUtils;
import io.delta.kernel.internal.actions.Protocol;
import io.delta.kernel.internal.tablefeatures.TableFeatures;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/** Lets another engine write the files of a draft, in a shallow clone of the table. */
public final class DeltaHandover {
  /** What decides how files are read and written. The rest would only make a clone do more. */
  private static final String CLONED_PROPERTIES =
      "delta[.](columnMapping[.].*|dataSkipping.*|enableTypeWidening|parquet[.].*)";

  private final DeltaDraft draft;

  public DeltaHandover(Draft draft) {
    this.draft = (DeltaDraft) draft;
  }

  /** The log of a version's clone, which names each file by its whole URI. */
  public static String firstCommit(TableVersion version, Function<Path, String> uri) {
    return firstCommit(((DeltaVersion) version).definition(), version.files(), uri);
  }

  /** The same for the table as the draft defines it, without the files that it outdates. */
  public String firstCommit(Function<Path, String> uri) {
    return firstCommit(
        draft.definition(), draft.outdatesFiles() ? List.of() : draft.storedFiles(), uri);
  }

  private static String firstCommit(
      Definition definition, List<TableFile> files, Function<Path, String> uri) {
    Map<String, String> properties = new HashMap<>(definition.metadata().getConfiguration());
    properties.keySet().removeIf(name -> !name.matches(CLONED_PROPERTIES));
    // Spark tells a row's position only where deletion vectors are readable. It writes none
    // unasked.
    // It also wants invariants listed for NOT NULL, which delta-rs leaves out.
    Protocol protocol =
        definition
            .protocol()
            .merge(
                new Protocol(3, 7)
                    .withFeatures(
                        List.of(
                            TableFeatures.DELETION_VECTORS_RW_FEATURE,
                            TableFeatures.INVARIANTS_W_FEATURE)));
    StringBuilder text =
        new StringBuilder(CommitFile.line("protocol", JsonUtils.rowToJson(protocol.toRow())));
    text.append(
        CommitFile.line(
            "metaData",
            JsonUtils.rowToJson(
                definition.metadata().withReplacedConfiguration(properties).toRow())));
    for (TableFile stored : files) {
      DeltaFile file = (DeltaFile) stored;
      Json add =
          Json.parse(JsonUtils.rowToJson(file.entry().toRow())).put("path", uri.apply(file.path()));
      file.entry()
          .getDeletionVector()
          .flatMap(file.kernel()::file)
          .ifPresent(
              vector ->
                  add.object("deletionVector")
                      .orElseThrow()
                      .put("storageType", "p")
                      .put("pathOrInlineDv", uri.apply(vector)));
      text.append(CommitFile.line("add", add));
    }
    return text.toString();
  }

  /** A folder within the table's for the clone, which goes if the commit never lands. */
  public Path newFolder() {
    return draft.leftovers().expect(draft.log().table().resolve(draft.leftovers().newFolderName()));
  }

  /**
   * Makes the clone's second commit the draft's. If that outdates the stored files, they all go.
   */
  public AdoptedFiles adopt(Path folder) {
    DeltaLog clone = new DeltaLog(folder, draft.log().locations());
    List<Json> adds = clone.actions(1, "add");
    Map<Path, Long> added = new HashMap<>();
    for (Json add : adds) {
      if (add.has("deletionVector")) {
        throw Errors.failed(
            "The other engine wrote a deletion vector, which common readers refuse, so nothing was committed.");
      }
      added.put(clone.resolve(add.text("path")), add.number("size"));
      add.put("path", Storage.name(folder) + "/" + add.text("path"));
    }
    Set<Path> left =
        clone.actions(1, "remove").stream()
            .map(remove -> clone.resolve(remove.text("path")))
            .collect(toSet());
    List<TableFile> removed =
        draft.storedFiles().stream()
            .filter(file -> draft.outdatesFiles() || left.contains(file.path()))
            .toList();
    if (!draft.outdatesFiles() && removed.size() != left.size()) {
      throw Errors.failed(
          "The other engine removed files that the table does not have, so nothing was committed.");
    }
    draft.adopt(adds, removed, clone.folder());
    return new AdoptedFiles(added, removed.stream().map(TableFile::path).collect(toSet())).forced();
  }
}
