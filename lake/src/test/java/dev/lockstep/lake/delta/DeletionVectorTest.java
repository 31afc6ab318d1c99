package dev.lockstep.lake.delta;

import static dev.lockstep.testing.contract.Outcome.inserted;
import static dev.lockstep.testing.contract.Outcome.sync;
import static dev.lockstep.testing.contract.Outcome.updated;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lockstep.lake.table.Lake;
import dev.lockstep.lake.table.Lake.Format;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeletionVectorTest {
  /** Two files of three rows, each less its second, by a vector in the log and one on the disk. */
  private static final String TABLE =
      """
      import zlib
      from struct import pack
      def z85(data):
          signs = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
          words = [int.from_bytes(data[i:i + 4].ljust(4, b"\\0"), "big") for i in range(0, len(data), 4)]
          return "".join(signs[word // 85 ** i % 85] for word in words for i in range(4, -1, -1))
      bitmap = pack("<IQIIIHHIH", 1681511377, 1, 0, 12346, 1, 0, 0, 16, 1)
      name = uuid.UUID(int=7)
      os.makedirs(f"{folder}/ab")
      with open(f"{folder}/ab/deletion_vector_{name}.bin", "wb") as file:
          file.write(pack(">BI", 1, len(bitmap)) + bitmap + pack(">I", zlib.crc32(bitmap)))
      def thinned(start, **vector):
          return add(f"{start}.parquet", items(*[(start + i, "old") for i in range(3)]),
                     stats=json.dumps({"numRecords": 3, "tightBounds": False, "minValues": {"id": start}, "maxValues": {"id": start + 2}}),
                     deletionVector=vector | {"sizeInBytes": len(bitmap), "cardinality": 1})
      commit(protocol(reader=["deletionVectors"]),
             metadata(**{"delta.enableDeletionVectors": "true", "delta.checkpointInterval": "1"}),
             thinned(0, storageType="i", pathOrInlineDv=z85(bitmap)),
             thinned(10, storageType="u", pathOrInlineDv="ab" + z85(name.bytes), offset=1))
      """;

  @TempDir Path dir;

  @Test
  void deletedRowsStayDeletedThroughMergesCheckpointsAndCompaction() {
    Lake lake = new Lake(Format.DELTA, dir);
    lake.python(TABLE);
    lake.assertRows("0|old", "2|old", "10|old", "12|old");
    lake.assertReadAs("0|old", "2|old", "10|old", "12|old");

    sync(lake.givenItems("(1, 'back')").option("changes", "true"))
        .counted(inserted(1))
        .warnedOnly("that no sync wrote");
    lake.assertRows("0|old", "1|back", "2|old", "10|old", "12|old");

    sync(lake.givenItems("(2, 'new')").option("changes", "true")).counted(updated(1)).didNotWarn();
    lake.assertRows("0|old", "1|back", "2|new", "10|old", "12|old");

    lake.compactAndExpire();
    lake.assertRows("0|old", "1|back", "2|new", "10|old", "12|old");
    assertThat(lake.parquetOnDisk()).isEqualTo(lake.files());
    assertThat(lake.folder().resolve("ab")).isEmptyDirectory();
  }

  @Test
  void aMissingVectorIsNamedRatherThanTakenAsEmpty() {
    Lake lake = new Lake(Format.DELTA, dir);
    lake.python(TABLE + "os.remove(file.name)");

    lake.assertUnreadable("deletion_vector_");
    lake.assertRefused(lake.givenItems("(10, 'new')"), "deletion_vector_");
  }
}
