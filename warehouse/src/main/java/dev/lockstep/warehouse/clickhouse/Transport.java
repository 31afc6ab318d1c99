package dev.lockstep.warehouse.clickhouse;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;

/** Sends requests to a ClickHouse server. The fault simulation stands in for it. */
public interface Transport {
  /**
   * The answer to a request that succeeded.
   *
   * @param body must be closed
   * @param resultRows how many rows the body has, or 0 if the server does not say
   */
  record Reply(InputStream body, long writtenRows, long resultRows) {
    /**
     * A proxy can end a reply early without any sign of it, and missing rows would look deleted.
     */
    void requireComplete(long rowsRead) throws EOFException {
      if (rowsRead < resultRows) {
        throw new EOFException(
            "The answer ended after " + rowsRead + " of " + resultRows + " rows");
      }
    }
  }

  /**
   * Sends a statement exactly once.
   *
   * @param rows the data of an INSERT; empty for any other statement
   * @param parameters those of the URL beyond {@link Settings#ofRequests}, such as the session
   */
  Reply send(String sql, byte[] rows, Map<String, String> parameters) throws IOException;
}
