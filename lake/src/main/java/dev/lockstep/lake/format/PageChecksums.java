package dev.lockstep.lake.format;

import dev.lockstep.LockstepException;
import dev.lockstep.lake.storage.Storage;
import dev.lockstep.text.Errors;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.zip.CRC32;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Util;

/**
 * Compares the pages of a Parquet file with the checksums that its writer stored, as Spark's does.
 * DuckDB ignores them. Not thread-safe.
 */
public final class PageChecksums {
  private static final int HEADER_BYTES = 256;
  private static final int BUFFER_BYTES = 256 << 10;

  /** Direct, so that the bytes are copied once. */
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);

  /** A page header does not state its own length. */
  private static final class HeaderStream extends BufferedInputStream {
    HeaderStream(FileChannel in) {
      super(Channels.newInputStream(in), HEADER_BYTES);
    }

    int readAhead() {
      return count - pos;
    }
  }

  /** Refuses a damaged file by name. An object in a store is fetched. */
  public void verify(Path file) {
    Path local = Storage.fetched(file);
    Storage.run(
        file,
        () -> {
          try (FileChannel in = FileChannel.open(local)) {
            for (RowGroup group : ParquetMetadata.read(local, file).getRow_groups()) {
              for (ColumnChunk chunk : group.getColumns()) {
                if (chunk.isSetMeta_data() && !isIntact(in, chunk.getMeta_data())) {
                  throw damaged(file, chunk.getMeta_data());
                }
              }
            }
          }
        });
  }

  /** A writer gives a checksum to all the pages of a chunk or to none, so the first one decides. */
  private boolean isIntact(FileChannel in, ColumnMetaData chunk) throws IOException {
    long position = ColumnChunks.start(chunk);
    long end = position + chunk.getTotal_compressed_size();
    while (chunk.getNum_values() > 0 && position < end) {
      HeaderStream stream = new HeaderStream(in.position(position));
      PageHeader page;
      try {
        page = Util.readPageHeader(stream);
      } catch (IOException | RuntimeException e) {
        return false;
      }
      if (!page.isSetCrc()) {
        return true;
      }
      position = in.position() - stream.readAhead();
      if (checksum(in, position, page.getCompressed_page_size()) != page.getCrc()) {
        return false;
      }
      position += page.getCompressed_page_size();
    }
    return true;
  }

  private int checksum(FileChannel in, long position, int length) throws IOException {
    CRC32 checksum = new CRC32();
    for (long done = 0; done < length; done += BUFFER_BYTES) {
      buffer.clear().limit((int) Math.min(BUFFER_BYTES, length - done));
      checksum.update(ParquetMetadata.fill(in, position + done, buffer).flip());
    }
    return (int) checksum.getValue();
  }

  private static LockstepException damaged(Path file, ColumnMetaData chunk) {
    return Errors.refused(
        "%s is damaged: a page of the column \"%s\" has a broken header or does not match its checksum. Restore the file, or have it written again.",
        file, chunk.getPath_in_schema().get(0));
  }
}
