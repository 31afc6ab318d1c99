package dev.lockstep.lake.files.input;

import dev.lockstep.text.Words;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Warnings about how a batch is read: one for each topic, however many files it concerns. */
public final class FileWarnings {
  private record Note(String text, Set<DataFile> files) {}

  private final Map<String, Note> notes = new LinkedHashMap<>();

  public void add(String topic, DataFile file, String text) {
    notes.computeIfAbsent(topic, first -> new Note(text, new HashSet<>())).files().add(file);
  }

  public List<String> texts() {
    return notes.values().stream()
        .map(
            note ->
                note.files().size() == 1
                    ? note.text()
                    : note.text()
                        + " The same applies to "
                        + Words.count(note.files().size() - 1, "more file")
                        + ".")
        .toList();
  }
}
