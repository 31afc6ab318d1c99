package dev.lockstep.testing.world;

import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.Comparator;
import java.util.List;

/** A row of a simulated inbox's file, or of its table. */
record InboxRow(long id, long seq, String note, LocalDate sold) {
  static final String COLUMNS = "id, seq, note, sold";
  static final String MARKER = "gone";

  /** How the files spell a date. Every day is at most 12, so the month may be taken for it. */
  static final String DATE_FORMAT = "dd/MM/yyyy";

  static final String WRONG_DATE_FORMAT = "MM/dd/yyyy";

  /** Parses a row as the independent readers print it. */
  static InboxRow parse(String text) {
    String[] values = text.split("\\|");
    return new InboxRow(
        Long.parseLong(values[0]),
        Long.parseLong(values[1]),
        values[2],
        LocalDate.parse(values[3]));
  }

  static List<InboxRow> sorted(List<InboxRow> rows) {
    return rows.stream().sorted(Comparator.comparing(InboxRow::toString)).toList();
  }

  static String header(boolean json) {
    return json ? "" : "id,seq,sold,note\n";
  }

  /** The note is last, so that a line that is cut within it is still a valid line of CSV. */
  String line(boolean json) {
    return (json ? "{\"id\":%s,\"seq\":%s,\"sold\":\"%s\",\"note\":\"%s\"}\n" : "%s,%s,%s,%s\n")
        .formatted(id, seq, DateTimeFormatter.ofPattern(DATE_FORMAT).format(sold), note);
  }

  boolean isMarker() {
    return note.equals(MARKER);
  }

  /** As {@link #WRONG_DATE_FORMAT} reads it. */
  InboxRow misread() {
    return new InboxRow(
        id, seq, note, LocalDate.of(sold.getYear(), sold.getDayOfMonth(), sold.getMonthValue()));
  }

  @Override
  public String toString() {
    return id + "|" + seq + "|" + note + "|" + sold;
  }
}
