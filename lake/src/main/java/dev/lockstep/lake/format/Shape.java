package dev.lockstep.lake.format;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A table's columns, and how its files hold them.
 *
 * @param key the columns that the table declares to identify a row; no format enforces that
 * @param partitionBy as the option would spell it
 * @param omitted the columns that files lack, since their partition gives the value
 * @param matchesIds whether a file's fields are found by id, where it has ids, rather than by name
 * @param carried fields that no user sees, which a row keeps when it moves to another file
 */
public record Shape(
    List<Field> fields,
    List<String> key,
    List<String> partitionBy,
    Set<String> omitted,
    boolean matchesIds,
    List<Field> carried) {
  /** What a field's initial value may call the number of a row in its file. */
  public static final String POSITION = "file_row_number";

  public Field field(String name) {
    return Field.find(fields, name).orElseThrow();
  }

  /** With this field in the place of its namesake, or else at the end. */
  public Shape with(Field field) {
    List<Field> all = new ArrayList<>(fields);
    all.replaceAll(old -> old.name().equals(field.name()) ? field : old);
    if (!all.contains(field)) {
      all.add(field);
    }
    return new Shape(all, key, partitionBy, omitted, matchesIds, carried);
  }

  public Shape without(String name) {
    return new Shape(
        fields.stream().filter(field -> !field.name().equals(name)).toList(),
        key,
        partitionBy,
        omitted,
        matchesIds,
        carried);
  }

  /** Refuses a table with a column whose values could not be carried to a new file. */
  public void requireKnownTypes() {
    for (Field field : fields) {
      field
          .unreadable()
          .ifPresent(
              unknown -> {
                throw unknown.inDestination("The table", field);
              });
    }
  }

  /** The table's columns and the carried ones. */
  public List<Field> allFields() {
    return Stream.concat(fields.stream(), carried.stream()).toList();
  }

  /** The fields of a new file. */
  public List<Field> written() {
    return allFields().stream().filter(field -> !omitted.contains(field.name())).toList();
  }
}
