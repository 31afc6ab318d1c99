package dev.lockstep.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lockstep.text.Errors;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;

/** The demo's SQLite database and pipeline file. */
record DemoShop(Path folder) {
  /** Creates the database and the pipeline file. Fails if the folder is not empty. */
  static DemoShop create(Path folder) {
    DemoShop shop = new DemoShop(folder);
    try {
      Files.createDirectories(folder);
      try (Stream<Path> entries = Files.list(folder)) {
        if (entries.findAny().isPresent()) {
          throw Errors.usage("%s is not empty. Name a new folder for the demo.", folder);
        }
      }
      Files.writeString(shop.pipelineFile(), resource("lockstep.yaml"));
    } catch (IOException e) {
      throw Errors.failed("Cannot write to %s (%s). Name another folder for the demo.", folder, e);
    }
    shop.run("shop.sql");
    return shop;
  }

  Path pipelineFile() {
    return folder.resolve("lockstep.yaml");
  }

  Path database() {
    return folder.resolve("shop.sqlite");
  }

  void passOneDay() {
    run("one-day.sql");
  }

  void purgeOrders() {
    run("purge.sql");
  }

  private void run(String script) {
    try (Connection connection = DriverManager.getConnection("jdbc:sqlite:" + database().toUri());
        Statement statement = connection.createStatement()) {
      statement.executeUpdate(resource(script));
    } catch (SQLException | IOException e) {
      throw Errors.failed("Cannot write the demo's %s (%s).", database(), e);
    }
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = requireNonNull(DemoShop.class.getResourceAsStream("demo/" + name))) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
