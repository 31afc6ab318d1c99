package dev.lockstep.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;

/** Runs a program to its end. */
final class Command {
  private Command() {}

  /** Returns all that it printed, which is also in the exception if it fails. */
  static String run(Path directory, List<String> command) throws IOException {
    Process process =
        new ProcessBuilder(command).directory(directory.toFile()).redirectErrorStream(true).start();
    process.getOutputStream().close();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
    if (process.onExit().join().exitValue() != 0) {
      throw new IOException(String.join(" ", command) + " failed: " + output);
    }
    return output;
  }

  /** A server refuses to run as root. Returns the command prefix that becomes the new owner. */
  static List<String> handOverIfRoot(Path folder) throws IOException {
    if (!run(folder, List.of("id", "-u")).equals("0")) {
      return List.of();
    }
    String group = run(folder, List.of("id", "-g", "nobody"));
    run(folder, List.of("chown", "nobody", folder.toString()));
    return List.of("setpriv", "--reuid=nobody", "--regid=" + group, "--clear-groups");
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
