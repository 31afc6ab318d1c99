package dev.lockstep.cli.notices;

import static java.util.Objects.requireNonNull;

import dev.lockstep.text.Errors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import javax.xml.XMLConstants;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** Reads the POM in an artifact version's folder of a local Maven repository. */
final class Pom {
  private final Path folder;
  private final Document document;

  Pom(Path folder) {
    this.folder = folder;
    Path artifact = requireNonNull(folder.getParent()).getFileName();
    Path file = folder.resolve(artifact + "-" + folder.getFileName() + ".pom");
    try {
      DocumentBuilderFactory parsers = DocumentBuilderFactory.newInstance();
      parsers.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
      this.document = parsers.newDocumentBuilder().parse(file.toFile());
    } catch (IOException | SAXException | ParserConfigurationException e) {
      throw Errors.failed(
          "Cannot read %s (%s). Remove .build, so that Maven fetches it again.", file, e);
    }
  }

  String group() {
    return (texts("groupId").isEmpty() ? texts("parent/groupId") : texts("groupId")).get(0);
  }

  String coordinates() {
    return group() + ":" + texts("artifactId").get(0) + ":" + folder.getFileName();
  }

  Optional<String> source() {
    return texts("scm/url").stream().findFirst();
  }

  /** Returns the licences that the POM declares, or else those that it inherits from its parent. */
  List<String> licences() {
    List<String> own = texts("licenses/license/name");
    if (!own.isEmpty() || texts("parent").isEmpty()) {
      return own;
    }
    Path repository = folder.resolve("../".repeat(2 + group().split("\\.").length)).normalize();
    return new Pom(
            repository
                .resolve(texts("parent/groupId").get(0).replace('.', '/'))
                .resolve(texts("parent/artifactId").get(0))
                .resolve(texts("parent/version").get(0)))
        .licences();
  }

  private List<String> texts(String path) {
    try {
      NodeList nodes =
          (NodeList)
              XPathFactory.newInstance()
                  .newXPath()
                  .evaluate("/project/" + path, document, XPathConstants.NODESET);
      return IntStream.range(0, nodes.getLength())
          .mapToObj(index -> nodes.item(index).getTextContent().strip())
          .toList();
    } catch (XPathExpressionException e) {
      throw new IllegalArgumentException(path, e);
    }
  }
}
