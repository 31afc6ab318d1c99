package dev.lockstep.sql.mysql.binlog;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * A statement in the log. It is not parsed: its first words tell its kind, and DDL is taken to
 * change every table whose name occurs in it.
 *
 * @param schema the session's default database
 * @param text the statement in lower case, with one character for each byte, because the client
 *     chose its character set
 */
record LoggedStatement(Kind kind, String schema, String text) {
  enum Kind {
    /** It changes no rows and no table. */
    HARMLESS,
    XA_END,
    DDL,
    /** It may change any table, through a trigger, a view or a function. */
    WRITE
  }

  /** Only this much of an event is looked at. A longer statement counts as a write. */
  private static final int MAX_BYTES = 4 << 20;

  /** Spaces and comments, and the start of a versioned comment, whose content is executed. */
  private static final String BLANK =
      "(?:\\s++|/\\*m?!\\d*+|\\*/|/\\*(?s:.*?)\\*/|(?:--\\s|#)[^\\n]*+)*+";

  private static final Pattern XA_END = start("xa (commit|rollback)");

  /** Amazon RDS logs a statement on a table of its own every few minutes. */
  private static final Pattern HARMLESS =
      start(
          "begin|commit|rollback|savepoint|release|xa|grant|revoke|flush|analyze tables?"
              + "|set (password|default role)|drop temporary"
              + "|(create( or replace)?|alter|drop|rename) (user|role)"
              + "|(create( or replace)?|alter) (algorithm|definer)"
              + "|drop (view|trigger|procedure|function|event)"
              + "|(insert into|delete from) mysql\\.rds_\\w+");

  private static final Pattern DDL = start("create|alter|drop|rename|truncate|optimize|repair");
  private static final Pattern CREATE_TABLE = start("create( or replace)?( temporary)? table");
  private static final Pattern QUERY = Pattern.compile("\\bselect\\b|\\bvalues\\s*(row\\s*)?\\(");

  private static Pattern start(String words) {
    return Pattern.compile(BLANK + "(" + words.replace(" ", "\\b" + BLANK) + ")\\b");
  }

  static LoggedStatement read(Event event) throws IOException {
    Bytes body = event.take(MAX_BYTES);
    if (event.size > MAX_BYTES) {
      return new LoggedStatement(Kind.WRITE, "", "");
    }
    body.skip(8);
    int schemaLength = body.oneByte();
    body.skip(2);
    body.skip(body.littleEndian(2));
    String schema = body.text(schemaLength);
    body.skip(1);
    Bytes text = event.type == Event.COMPRESSED_QUERY ? Compression.inflate(body) : body;
    return of(schema, new String(text.take(text.remaining()), ISO_8859_1));
  }

  static LoggedStatement of(String schema, String statement) {
    String text = statement.toLowerCase(Locale.ROOT);
    return new LoggedStatement(kind(text), schema, text);
  }

  private static Kind kind(String text) {
    if (XA_END.matcher(text).lookingAt()) {
      return Kind.XA_END;
    } else if (HARMLESS.matcher(text).lookingAt()) {
      return Kind.HARMLESS;
    }
    // Logged by rows, CREATE TABLE ... SELECT loses its query, which could call a function.
    boolean runsQuery = CREATE_TABLE.matcher(text).lookingAt() && QUERY.matcher(text).find();
    return DDL.matcher(text).lookingAt() && !runsQuery ? Kind.DDL : Kind.WRITE;
  }

  boolean mayName(TableName table) {
    return hasWord(table.name())
        && (schema.equalsIgnoreCase(table.schema()) || hasWord(table.schema()));
  }

  private boolean hasWord(String name) {
    if (name.chars().anyMatch(character -> character > 127)) {
      return text.chars().anyMatch(character -> character > 127);
    }
    // A quote in a name may be doubled, so only the part before it is looked for.
    String word = name.toLowerCase(Locale.ROOT).split("[`\"]", 2)[0];
    if (word.isEmpty()) {
      return true;
    }
    for (int at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
      int end = at + word.length();
      // A digit may come before a name, as the end of a versioned comment's number.
      boolean starts = at == 0 || !isLetter(text.charAt(at - 1));
      boolean ends =
          end == text.length()
              || !(isLetter(text.charAt(end)) || Character.isDigit(text.charAt(end)));
      if (starts && ends) {
        return true;
      }
    }
    return false;
  }

  private static boolean isLetter(char character) {
    return character == '_' || (character >= 'a' && character <= 'z');
  }
}
