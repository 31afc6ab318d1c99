package dev.lockstep.lake.format;

import dev.lockstep.types.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/**
 * A column of a table or of a file, or a part of a nested one.
 *
 * @param plainType DuckDB's spelling of the type, if the form is plain
 * @param children a struct's fields, a list's element, or a map's key and value
 */
public record Field(
    String name,
    Form form,
    String plainType,
    List<Field> children,
    boolean required,
    Storage storage) {
  /** What a field holds. */
  public enum Form {
    PLAIN,
    STRUCT,
    LIST,
    MAP
  }

  /**
   * How files hold a field.
   *
   * @param id its Parquet field id, or {@link #NO_ID}
   * @param name what new files call it
   * @param aliases the names by which it is found where ids are not used
   * @param initial its value, as SQL, in files that lack it
   * @param fallback its value, as SQL, in new rows that lack it
   */
  public record Storage(
      int id,
      String name,
      List<String> aliases,
      String initial,
      String fallback,
      Decoding decoding) {
    public static final int NO_ID = -1;

    public static Storage of(int id, String name) {
      return new Storage(id, name, List.of(name), "NULL", "NULL", Decoding.Rule.NONE);
    }
  }

  public static Field plain(String name, String type) {
    return new Field(name, Form.PLAIN, type, List.of(), false, Storage.of(Storage.NO_ID, name));
  }

  public static Field nested(String name, Form form, List<Field> children) {
    return new Field(name, form, "", children, false, Storage.of(Storage.NO_ID, name));
  }

  /** A struct of a file or a table. DuckDB has no type for one that lacks fields or their names. */
  public static Field struct(String name, List<Field> children) {
    if (children.isEmpty()) {
      return unreadable(name, "a struct without fields");
    }
    return children.stream().anyMatch(child -> child.name.isEmpty())
        ? unreadable(name, "a struct with a field that has no name")
        : nested(name, Form.STRUCT, children);
  }

  /** A column of a table format's type that has no exact counterpart, named as in "a variant". */
  public static Field unreadable(String name, String type) {
    return plain(name, "VARCHAR").decoded(Decoding.Unreadable.type(type));
  }

  public static Field of(Column column) {
    return TypeSpelling.parse(column.name(), column.type().spelling());
  }

  /** Finds a field by its name, without regard to case. */
  public static Optional<Field> find(List<Field> fields, String name) {
    return fields.stream()
        .filter(field -> field.name.equals(name))
        .findFirst()
        .or(() -> fields.stream().filter(field -> field.name.equalsIgnoreCase(name)).findFirst());
  }

  public Field required(boolean other) {
    return new Field(name, form, plainType, children, other, storage);
  }

  public Field decoded(Decoding decoding) {
    return stored(
        new Storage(
            storage.id,
            storage.name,
            storage.aliases,
            storage.initial,
            storage.fallback,
            decoding));
  }

  /** The same field under the id and the name that a table's metadata gives it in files. */
  public Field storedAs(int id, String storedName) {
    return stored(Storage.of(id, storedName)).decoded(storage.decoding);
  }

  /** Why the field, or a part of it, cannot be read; empty if it can. */
  public Optional<Decoding.Unreadable> unreadable() {
    return storage.decoding instanceof Decoding.Unreadable own
        ? Optional.of(own)
        : children.stream().flatMap(child -> child.unreadable().stream()).findFirst();
  }

  public Field stored(Storage other) {
    return new Field(name, form, plainType, children, required, other);
  }

  /** The same field with each plain type in it replaced. */
  public Field retyped(UnaryOperator<String> type) {
    return new Field(
        name,
        form,
        form == Form.PLAIN ? type.apply(plainType) : "",
        children.stream().map(child -> child.retyped(type)).toList(),
        required,
        storage);
  }

  /** The same field with the types of a wider one, and with the parts that only that has. */
  public Field widenedTo(Field wide) {
    List<Field> parts = new ArrayList<>(wide.children);
    for (int i = 0; i < children.size(); i++) {
      parts.set(i, children.get(i).widenedTo(parts.get(i)));
    }
    return new Field(name, form, wide.plainType, List.copyOf(parts), required, storage);
  }

  /** The same field under the names that new files give it and its parts. */
  public Field asStored() {
    return new Field(
        storedName(),
        form,
        plainType,
        children.stream().map(Field::asStored).toList(),
        required,
        storage);
  }

  public String storedName() {
    return storage.name();
  }

  /** DuckDB's spelling of the whole type. */
  public String type() {
    return TypeSpelling.of(this);
  }
}
