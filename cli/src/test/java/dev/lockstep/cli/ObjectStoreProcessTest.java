package dev.lockstep.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.testing.Fault;
import dev.lockstep.testing.InFullRun;
import dev.lockstep.testing.ObjectFolder;
import dev.lockstep.testing.ObjectProxy;
import dev.lockstep.testing.ObjectServer;
import dev.lockstep.testing.TestDatabase;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real processes on a store, signed in by the SDKs' variables. */
final class ObjectStoreProcessTest extends Launched {
  @ParameterizedTest
  @CsvSource({"s3, iceberg, catalog.db", "azure, delta, 00001.json"})
  @InFullRun
  void runThatIsKilledAtItsCommitIsTakenOverAtOnceAndLeavesNothing(
      String store, String format, String commit) throws Exception {
    Path scratch = folder.resolve("scratch");
    ObjectFolder objects = ObjectServer.of(store).newFolder();
    try (ObjectProxy proxy = objects.server().proxy();
        TestDatabase tables = TestDatabase.inStore(format, objects, folder)) {
      proxy.environment().forEach(shell::export);
      pipelineFile("t.csv", tables.url(), "{t: {key: id}}\nstorage: {scratch_folder: scratch}");
      Files.writeString(folder.resolve("t.csv"), "id,v\n1,old\n2,old\n");
      shell.lockstep("sync").exited(0);
      Files.writeString(folder.resolve("t.csv"), "id,v\n2,new\n3,new\n");
      List<String> committed = objects.list();

      Fault.Hold committing =
          proxy.hold(request -> request.isWrite() && request.key().endsWith(commit));
      Shell.Started killed = shell.start("sync");
      try (killed) {
        committing.awaitRequest();
      }
      committing.drop();
      proxy.mend();
      List<String> left = new ArrayList<>(objects.list());
      left.removeAll(committed);
      assertThat(left)
          .anyMatch(key -> key.endsWith("/lock"))
          .anyMatch(key -> key.endsWith(".parquet"));
      assertThat(scratch).isNotEmptyDirectory();
      assertThat(tables.rows("select * from t order by id")).containsExactly("1|old", "2|old");
      proxy.forgetRequests();

      assertThat(shell.lockstep("sync", "--json").exited(0).onlyTable())
          .containsEntry("inserted", "1")
          .containsEntry("updated", "1");

      assertThat(tables.rows("select * from t order by id"))
          .containsExactly("1|old", "2|new", "3|new");
      assertThat(objects.list())
          .doesNotContainAnyElementsOf(
              left.stream().filter(key -> !key.contains("/state-")).toList());
      assertThat(scratch).isEmptyDirectory();
      // A run that waits for the lease to fall silent looks at it four times a second.
      assertThat(proxy.requests())
          .filteredOn(request -> request.method().equals("GET") && request.key().endsWith("/lock"))
          .hasSizeLessThan(20);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"iceberg", "delta"})
  void runOnLocalDiskLoadsNoLibraryOfAStoreOrACluster(String format) throws Exception {
    Files.writeString(folder.resolve("t.csv"), "id\n1\n");
    pipelineFile("t.csv", format + ":lake", "{t: {key: id}}");

    shell
        .export("LOCKSTEP_JAVA_OPTS", "-Xlog:class+load:file=classes.log")
        .lockstep("sync")
        .exited(0);

    assertThat(Files.readAllLines(folder.resolve("classes.log")))
        .anyMatch(line -> line.contains("dev.lockstep.lake." + format))
        .noneMatch(
            Pattern.compile(
                    " (software\\.amazon|com\\.azure|reactor|dev\\.lockstep\\.(cloud|spark)|org\\.apache\\.(spark|hadoop|hc))\\.")
                .asPredicate());
  }
}
