package dev.lockstep.lake.parquet;

import dev.lockstep.lake.format.Field;
import dev.lockstep.lake.format.Footer;
import dev.lockstep.lake.format.LakeSchema;
import dev.lockstep.lake.format.Leaf;
import dev.lockstep.lake.format.ParquetTypes;
import dev.lockstep.text.Errors;
import java.nio.file.Path;
import java.util.Map;

/** Checks that Lockstep can rewrite a folder's files without losing anything. */
final class FolderWriteChecks {
  private FolderWriteChecks() {}

  static void requirePlainLayout(FolderListing listing) {
    listing.requireNoStream();
    listing
        .hiddenParquet()
        .ifPresent(
            file -> {
              throw Errors.refused(
                  "%s is hidden from some readers and counts as rows for others. If a job is writing there, run again later; otherwise move it away.",
                  file);
            });
    listing
        .link()
        .ifPresent(
            link -> {
              throw Errors.refused(
                  "%s is a symbolic link, which would be lost when Lockstep replaces the"
                      + " folder. Replace the link with the file or folder that it points to.",
                  link);
            });
    for (FolderListing.Entry entry : listing.data()) {
      if (FolderFile.folders(entry.name()).size() < entry.name().getNameCount() - 1) {
        throw Errors.refused(
            "%s lies in a subfolder that is not named like column=value, so a rewrite"
                + " would lose the information in its name. Rename the subfolders to"
                + " column=value, move their files up, or load into a new folder.",
            listing.folder().resolve(entry.name()));
      }
    }
  }

  static void requireWritableFiles(
      Path folder, Map<Path, Footer> footers, Map<Path, Map<String, String>> notes) {
    footers.forEach(
        (file, footer) -> {
          for (Field column : footer.fields()) {
            column
                .unreadable()
                .ifPresent(
                    stored -> {
                      throw stored.inDestination(file, column);
                    });
          }
        });
    if (notes.values().stream().anyMatch(noted -> noted.containsKey("geo"))) {
      throw Errors.refused(
          "%s is GeoParquet, and Lockstep cannot write its geometry metadata. Load into a"
              + " new folder.",
          folder);
    }
    Footer.columnsWith(footers.values(), Footer.NanosecondType.ZONED_NANOSECONDS)
        .forEach(
            column -> {
              throw Errors.refused(
                  "The column \"%s\" holds nanoseconds with a time zone, and rewriting a"
                      + " file would truncate them. Convert the folder to microseconds, or load"
                      + " into a new one.",
                  column);
            });
  }

  static void requireWritableTypes(LakeSchema schema) {
    for (Leaf leaf : Leaf.of(schema.fields())) {
      String type = leaf.field().plainType();
      if (!type.equals("VARCHAR") && ParquetTypes.storable(type).equals("VARCHAR")) {
        throw Errors.refused(
            "The column \"%s\" holds the type %s, which Lockstep cannot write exactly. Store it as text, or load into a new folder.",
            leaf.path().get(0).name(), type);
      }
    }
  }
}
