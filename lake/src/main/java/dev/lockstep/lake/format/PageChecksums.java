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
 * Verifies the page checksums that some Parquet writers, such as Spark, store. DuckDB ignores them.
 * Not thread-safe.
 */
public final class PageChecksums {
  private static final int HEADER_BYTES = 256;
  private static final int BUFFER_BYTES = 256 << 10;

  /** A direct buffer, so that the bytes are copied only once. */
  private final ByteBuffer buffer = ByteBuffer.allocateDirect(BUFFER_BYTES);

  /**
   * Reports how far it has read ahead. A page header does not store its length, so this is needed
   * to find where the header ends.
   */
  private static final class HeaderStream extends BufferedInputStream {
    HeaderStream(FileChannel in) {
      super(Channels.newInputStream(in), HEADER_BYTES);
    }

    int readAhead() {
      return count - pos;
    }
  }

  /**
   * Throws an error that names the file if it is damaged. A file in an object store is downloaded.
   */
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

  /**
   * A writer stores checksums for all pages of a chunk or for none, so a page without one ends the
   * check.
   */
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
