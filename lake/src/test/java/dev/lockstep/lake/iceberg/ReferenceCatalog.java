package dev.lockstep.lake.iceberg;

import dev.lockstep.lake.storage.Storage;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTCatalogAdapter;
import org.apache.iceberg.rest.RESTCatalogServlet;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.ee10.servlet.ServletHolder;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.thread.QueuedThreadPool;

/**
 * Apache Iceberg's reference REST server on loopback, over a SQL catalog in {@code catalog.db}. It
 * checks no token, so clients reach it through a {@link CatalogFront}.
 */
final class ReferenceCatalog implements AutoCloseable {
  private final JdbcCatalog tables =
      new JdbcCatalog(
          unused -> new StorageFileIo(location -> Path.of(location.replaceFirst("^file://", ""))),
          null,
          true);
  private final Server server = new Server(new QueuedThreadPool(16, 2));
  private final ServerConnector connector = new ServerConnector(server, 0, 1);
  private final CatalogFront front = new CatalogFront(this::origin);

  ReferenceCatalog(Path warehouse, Map<String, String> settings) {
    Map<String, String> all = new HashMap<>(settings);
    all.put("uri", "jdbc:sqlite:" + Storage.withFolder(warehouse.resolve("catalog.db")));
    all.put("warehouse", "file://" + warehouse);
    all.put("jdbc.strict-mode", "true");
    all.put("jdbc.busy_timeout", "10000");
    tables.initialize("default", all);

    ServletContextHandler context = new ServletContextHandler();
    context.addServlet(
        new ServletHolder(new RESTCatalogServlet(new RESTCatalogAdapter(tables))), "/v1/*");
    context.addServlet(new ServletHolder(front), "/*");
    // Names travel in paths, with their dots, slashes and percent signs escaped.
    context.getServletHandler().setDecodeAmbiguousURIs(true);
    connector
        .getConnectionFactory(HttpConnectionFactory.class)
        .getHttpConfiguration()
        .setUriCompliance(UriCompliance.UNSAFE);
    connector.setHost("127.0.0.1");
    server.addConnector(connector);
    server.setHandler(context);
    try {
      server.start();
    } catch (Exception e) {
      throw new IllegalStateException("The catalog did not start", e);
    }
  }

  CatalogFront front() {
    return front;
  }

  int port() {
    return connector.getLocalPort();
  }

  String origin() {
    return "http://127.0.0.1:" + port();
  }

  String uri() {
    return origin() + CatalogFront.PATH;
  }

  @Override
  public void close() {
    try (tables) {
      server.stop();
    } catch (Exception e) {
      throw new IllegalStateException("The catalog did not stop", e);
    }
  }
}
