package dev.lockstep.connector;

import dev.lockstep.text.Secrets;
import java.util.Map;

/**
 * How a library that makes its own connections reaches a database.
 *
 * @param properties may hold a password
 */
public record JdbcAddress(String url, Map<String, String> properties) {
  @Override
  public String toString() {
    return Secrets.mask(url);
  }
}
