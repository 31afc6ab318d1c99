package dev.lockstep.connector;

import dev.lockstep.text.Secrets;
import java.util.Map;

/**
 * The JDBC URL and properties for a library that opens its own connections.
 *
 * @param properties may hold a password
 */
public record JdbcAddress(String url, Map<String, String> properties) {
  @Override
  public String toString() {
    return Secrets.mask(url);
  }
}
