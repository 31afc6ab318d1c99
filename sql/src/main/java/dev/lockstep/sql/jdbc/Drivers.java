package dev.lockstep.sql.jdbc;

import static java.util.Objects.requireNonNullElse;

import dev.lockstep.text.Errors;
import dev.lockstep.text.Sql;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.MalformedURLException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the JDBC driver for a URL, first in the user's jars and then on the class path. Each set of
 * jars is loaded only once per process, because drivers hold threads and native libraries.
 * Thread-safe.
 */
final class Drivers {
  static final String VARIABLE = "LOCKSTEP_DRIVERS";
  static final String PROPERTY = "lockstep.drivers";

  private static final Map<List<Path>, ClassLoader> LOADERS = new ConcurrentHashMap<>();

  private Drivers() {}

  static Connection connect(JdbcUrl url) throws SQLException {
    List<Path> jars =
        jars(System.getProperty(PROPERTY, requireNonNullElse(System.getenv(VARIABLE), "")));
    Set<String> faults = new LinkedHashSet<>();
    List<ClassLoader> loaders = new ArrayList<>();
    if (!jars.isEmpty()) {
      loaders.add(LOADERS.computeIfAbsent(jars, Drivers::loader));
    }
    loaders.add(Drivers.class.getClassLoader());
    loaders.add(
        requireNonNullElse(
            Thread.currentThread().getContextClassLoader(), ClassLoader.getSystemClassLoader()));
    for (ClassLoader loader : loaders) {
      Optional<Connection> connection = connect(url, loader, faults);
      if (connection.isPresent()) {
        return connection.get();
      }
    }
    throw Errors.refused(
        "No JDBC driver takes the %s URL. %sSet %s to the driver's jar, or to a folder with it and the jars that it needs. It currently names %s.",
        url,
        String.join("", faults),
        VARIABLE,
        jars.isEmpty() ? "no jar" : Sql.list(jars, jar -> jar.getFileName().toString()));
  }

  /** Tries the drivers one at a time, so that those after the matching one are never loaded. */
  private static Optional<Connection> connect(JdbcUrl url, ClassLoader loader, Set<String> faults)
      throws SQLException {
    ClassLoader previous = Thread.currentThread().getContextClassLoader();
    // Some drivers load their own classes and resources through the context class loader.
    Thread.currentThread().setContextClassLoader(loader);
    try {
      Iterator<Driver> drivers = ServiceLoader.load(Driver.class, loader).iterator();
      while (true) {
        try {
          if (!drivers.hasNext()) {
            return Optional.empty();
          }
          Driver driver = drivers.next();
          Connection connection =
              driver.acceptsURL(url.text()) ? driver.connect(url.text(), new Properties()) : null;
          if (connection != null) {
            return Optional.of(connection);
          }
        } catch (ServiceConfigurationError | LinkageError e) {
          if (!faults.add(
              "A driver could not be loaded (" + requireNonNullElse(e.getCause(), e) + "). ")) {
            return Optional.empty();
          }
        }
      }
    } catch (RuntimeException e) {
      throw new SQLException(e.toString(), e);
    } finally {
      Thread.currentThread().setContextClassLoader(previous);
    }
  }

  private static List<Path> jars(String paths) {
    List<Path> jars = new ArrayList<>();
    for (String name : paths.split(Pattern.quote(File.pathSeparator))) {
      if (name.isBlank()) {
        continue;
      }
      Path path = Path.of(name).toAbsolutePath();
      if (Files.isRegularFile(path)) {
        jars.add(path);
        continue;
      }
      try (Stream<Path> files = Files.list(path)) {
        files.filter(file -> file.toString().endsWith(".jar")).sorted().forEach(jars::add);
      } catch (IOException e) {
        throw Errors.refused(
            "%s names %s, which is not a readable jar or folder. Correct it.", VARIABLE, path);
      }
    }
    return jars;
  }

  /**
   * Isolates the jars from Lockstep's libraries, because a driver may need other versions of those.
   */
  private static ClassLoader loader(List<Path> jars) {
    URL[] urls = new URL[jars.size()];
    for (int i = 0; i < urls.length; i++) {
      try {
        urls[i] = jars.get(i).toUri().toURL();
      } catch (MalformedURLException e) {
        throw new UncheckedIOException(e);
      }
    }
    return new URLClassLoader(urls, ClassLoader.getPlatformClassLoader());
  }
}
