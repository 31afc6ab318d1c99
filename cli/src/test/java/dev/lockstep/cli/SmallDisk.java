package dev.lockstep.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Runs a sync whose files have only so much room to grow. */
enum SmallDisk {
  /**
   * A folder is copied to a tmpfs that only this process sees, mounted in its place, and back
   * afterwards.
   */
  MOUNTED(
      "unshare --map-root-user --mount /bin/sh",
      """
      disk=$1 room=$2; shift 2
      mv "$disk" "$disk.kept" && mkdir "$disk"
      mount -t tmpfs tmpfs "$disk"
      cp -a "$disk.kept/." "$disk" && rm -r "$disk.kept"
      mount -o "remount,size=$(($(du -sk "$disk" | cut -f1) + room))k" "$disk"
      code=0; "$@" || code=$?
      cp -a "$disk" "$disk.kept"
      umount "$disk" && rmdir "$disk" && mv "$disk.kept" "$disk"
      exit $code
      """),

  /** No file may be larger than the room. */
  LIMITED(
      "/bin/sh",
      """
      ulimit -f $(($2 * 2)); shift 2
      exec "$@"
      """);

  private final String interpreter;
  private final String script;

  SmallDisk(String interpreter, String script) {
    this.interpreter = interpreter;
    this.script = script;
  }

  /** Containers and macOS may not allow a mount. */
  SmallDisk orPortable(Shell shell, Path emptyFolder) throws IOException, InterruptedException {
    return run(shell, emptyFolder, 8, "true").code() == 0 ? this : LIMITED;
  }

  Ended sync(Load load, int kilobytes) throws IOException, InterruptedException {
    return run(
        load.shell, load.disk, kilobytes, Shell.CHECKOUT.resolve("lockstep").toString(), "sync");
  }

  private Ended run(Shell shell, Path disk, int kilobytes, String... command)
      throws IOException, InterruptedException {
    List<String> inShell =
        List.of("-ec", script, "sh", disk.toString(), Integer.toString(kilobytes));
    try (Shell.Started started =
        shell.spawn(
            Stream.of(List.of(interpreter.split(" ")), inShell, List.of(command))
                .flatMap(List::stream))) {
      return started.await();
    }
  }
}
