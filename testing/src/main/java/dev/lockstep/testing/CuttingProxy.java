package dev.lockstep.testing;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A loopback TCP proxy in front of the test server, which fails as a network does. It passes
 * everything until told otherwise. Limits count one connection's bytes from the server.
 * Thread-safe.
 */
public final class CuttingProxy implements AutoCloseable {
  private enum Effect {
    CUT_ONCE,
    CUT_ALWAYS,
    SILENCE
  }

  private record Fault(Effect effect, long afterBytes) {}

  private static final Fault NONE = new Fault(Effect.CUT_ALWAYS, Long.MAX_VALUE);

  private final int serverPort;
  private final ServerSocket listener;
  private final Set<Socket> sockets = ConcurrentHashMap.newKeySet();
  private final AtomicReference<Fault> fault = new AtomicReference<>(NONE);
  private final AtomicInteger faults = new AtomicInteger();

  private CuttingProxy(int serverPort) throws IOException {
    this.serverPort = serverPort;
    this.listener = new ServerSocket(0, 50, InetAddress.getLoopbackAddress());
  }

  public static CuttingProxy before(PostgresServer server) {
    return before(server.port());
  }

  static CuttingProxy before(int port) {
    try {
      CuttingProxy proxy = new CuttingProxy(port);
      inBackground(proxy::accept, proxy.listener);
      return proxy;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public int port() {
    return listener.getLocalPort();
  }

  /** Closes the first connection that passes the limit, and no other. */
  public void cutOnceAfter(long bytes) {
    fault.set(new Fault(Effect.CUT_ONCE, bytes));
  }

  /** Closes every connection that passes the limit. */
  public void cutAlwaysAfter(long bytes) {
    fault.set(new Fault(Effect.CUT_ALWAYS, bytes));
  }

  /** Leaves every connection that passes the limit open, but sends it nothing more. */
  public void goSilentAfter(long bytes) {
    fault.set(new Fault(Effect.SILENCE, bytes));
  }

  /** Lets new connections pass everything again. */
  public void mend() {
    fault.set(NONE);
  }

  /** How many connections were cut or silenced. */
  public int faults() {
    return faults.get();
  }

  @Override
  public void close() {
    closeAll(listener);
    closeAll(sockets.toArray(Socket[]::new));
  }

  private void accept() throws IOException {
    while (!listener.isClosed()) {
      Socket client = track(listener.accept());
      Socket server = track(new Socket(listener.getInetAddress(), serverPort));
      inBackground(
          () -> client.getInputStream().transferTo(server.getOutputStream()), client, server);
      inBackground(
          () -> passReplies(server.getInputStream(), client.getOutputStream()), client, server);
    }
  }

  private Socket track(Socket socket) throws IOException {
    sockets.add(socket);
    socket.setTcpNoDelay(true);
    return socket;
  }

  private void passReplies(InputStream server, OutputStream client) throws IOException {
    byte[] buffer = new byte[8192];
    long passed = 0;
    for (int length = server.read(buffer); length >= 0; length = server.read(buffer)) {
      Fault current = requireNonNull(fault.get());
      if (passed + length > current.afterBytes() && claim(current)) {
        faults.incrementAndGet();
        client.write(buffer, 0, (int) Math.max(0, current.afterBytes() - passed));
        if (current.effect() == Effect.SILENCE) {
          server.transferTo(OutputStream.nullOutputStream());
        }
        return;
      }
      client.write(buffer, 0, length);
      passed += length;
    }
  }

  private boolean claim(Fault current) {
    return current.effect() != Effect.CUT_ONCE || fault.compareAndSet(current, NONE);
  }

  private interface Traffic {
    void carry() throws IOException;
  }

  private static void inBackground(Traffic traffic, AutoCloseable... ends) {
    Thread thread =
        new Thread(
            () -> {
              try {
                traffic.carry();
              } catch (IOException expected) {
                // Closing a socket is how its threads are told to end.
              } finally {
                closeAll(ends);
              }
            },
            "cutting-proxy");
    thread.setDaemon(true);
    thread.start();
  }

  private static void closeAll(AutoCloseable... ends) {
    for (AutoCloseable end : ends) {
      try {
        end.close();
      } catch (Exception e) {
        throw new IllegalStateException("Could not close " + end, e);
      }
    }
  }
}
