package dev.lockstep.lake.files.xlsx;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.lake.files.input.FileLimits;
import dev.lockstep.lake.files.rows.RowSizeGuard;
import java.io.IOException;
import java.io.InputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** One XML part of a workbook as a stream, with no DTD and no entities. Not thread-safe. */
final class XmlPart implements AutoCloseable {
  private static final String JDK_LIMIT = "http://www.oracle.com/xml/jaxp/properties/";
  private static final Pattern ESCAPE = Pattern.compile("_x(\\p{XDigit}{4})_");

  private final InputStream in;
  private final RowSizeGuard sizeGuard;
  private final XMLStreamReader reader;

  XmlPart(InputStream in, RowSizeGuard sizeGuard) throws XMLStreamException {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    factory.setProperty(JDK_LIMIT + "maxElementDepth", FileLimits.NESTING);
    // The JDK counts each &amp; of a large sheet against these.
    factory.setProperty(JDK_LIMIT + "totalEntitySizeLimit", 0);
    factory.setProperty(JDK_LIMIT + "maxGeneralEntitySizeLimit", 0);
    this.in = in;
    this.sizeGuard = sizeGuard;
    this.reader = factory.createXMLStreamReader(sizeGuard.wrap(in));
  }

  /** Starts the count of the bytes that one row or string may take. */
  void startRow(long number) {
    sizeGuard.startRow(number);
  }

  /** The name of the next element that starts before one of this name ends; else null. */
  @Nullable String next(String parent) throws XMLStreamException {
    while (reader.hasNext()) {
      int event = reader.next();
      if (event == XMLStreamConstants.START_ELEMENT) {
        return reader.getLocalName();
      } else if (event == XMLStreamConstants.END_ELEMENT && reader.getLocalName().equals(parent)) {
        break;
      }
    }
    return null;
  }

  /** Moves to the next element of a name within a parent, if there is one. */
  boolean find(String name, String parent) throws XMLStreamException {
    String found = next(parent);
    while (found != null && !found.equals(name)) {
      found = next(parent);
    }
    return found != null;
  }

  /** An attribute of the current element, in any namespace; empty if it has none such. */
  String attribute(String name) {
    return requireNonNullElse(reader.getAttributeValue(null, name), "");
  }

  /** The current element's text. Excel writes a control character as _x000D_. */
  String text() throws XMLStreamException {
    String text = reader.getElementText();
    return text.contains("_x")
        ? ESCAPE
            .matcher(text)
            .replaceAll(
                code ->
                    Matcher.quoteReplacement(
                        Character.toString(Integer.parseInt(code.group(1), 16))))
        : text;
  }

  /** The runs of the current string element, without their phonetic guides. */
  String richText() throws XMLStreamException {
    String element = reader.getLocalName();
    StringBuilder text = new StringBuilder();
    for (String name = next(element); name != null; name = next(element)) {
      if (name.equals("t")) {
        text.append(text());
      } else if (name.equals("rPh")) {
        find("", "rPh");
      }
    }
    return text.toString();
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
