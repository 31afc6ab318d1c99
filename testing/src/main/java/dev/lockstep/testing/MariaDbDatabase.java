package dev.lockstep.testing;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A database of its own on the test JVM's MariaDB server. Thread-safe. */
public final class MariaDbDatabase extends MySqlDatabase {
  private final MariaDbServer server;

  MariaDbDatabase(MariaDbServer server, String name) {
    super(name, server.isMariaDb());
    this.server = server;
    create();
  }

  @Override
  protected Set<Ability> missingAbilities() {
    return Set.of(Ability.NAN, Ability.INFINITE_TIMES);
  }

  @Override
  public String url() {
    return url(MariaDbServer.USER, server.password(), server.port());
  }

  public String url(String user, String password, int port) {
    return "mariadb://%s:%s@%s:%s/%s".formatted(user, password, MariaDbServer.HOST, port, name());
  }

  public int port() {
    return server.port();
  }

  /** Kills the whole server, and starts it again. */
  public void crashServer() throws IOException {
    server.crash();
  }

  public CuttingProxy proxy() {
    return CuttingProxy.before(server.port());
  }

  public String urlThrough(CuttingProxy proxy) {
    return url(MariaDbServer.USER, server.password(), proxy.port());
  }

  @Override
  protected Connection connectTo(String database) throws SQLException {
    return server.connect(database);
  }

  /** Runs statements in the server's own SQL, in a session that lets it store anything. */
  public void executeOwn(String... sql) {
    run(
        name(),
        Stream.concat(
                Stream.of("set time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES'"),
                Stream.of(sql))
            .toArray(String[]::new));
  }

  @Override
  public Runnable backUp() {
    List<String> tables = tables();
    copy(tables, name(), name() + "_backup");
    return () -> copy(tables, name() + "_backup", name());
  }

  private void copy(List<String> tables, String from, String to) {
    run(
        "",
        "drop database if exists " + to,
        "create database " + to + " collate utf8mb4_general_ci");
    for (String table : tables) {
      run(
          to,
          "create table `%1$s` like %2$s.`%1$s`".formatted(table, from),
          "insert into `%1$s` select * from %2$s.`%1$s`".formatted(table, from));
    }
  }

  /** Purges the whole server's log. It keeps a file for as long as crash recovery may need it. */
  @Override
  public void discardLog() {
    run("", "flush binary logs", "flush engine logs");
    for (List<String> files = rows("show binary logs");
        files.size() > 1;
        files = rows("show binary logs")) {
      run(
          "",
          "purge binary logs to '%s'"
              .formatted(files.get(files.size() - 1).replaceFirst("\\|.*", "")));
    }
  }

  @Override
  public void close() {
    run("", "drop database if exists " + name(), "drop database if exists " + name() + "_backup");
  }
}
