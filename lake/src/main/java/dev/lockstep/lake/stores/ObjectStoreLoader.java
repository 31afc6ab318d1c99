package dev.lockstep.lake.stores;

import dev.lockstep.lake.storage.Storage;
import dev.lockstep.pipeline.StorageSettings;
import dev.lockstep.text.Errors;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;

/**
 * Finds the object store service for a URL scheme. The launcher keeps the cloud SDKs in a separate
 * folder, off the class path, so that a run on local disk never opens them.
 */
final class ObjectStoreLoader {
  private static final String FOLDER_PROPERTY = "lockstep.cloud";

  private static @Nullable ClassLoader loader;

  private ObjectStoreLoader() {}

  /** Sets the thread's context class loader, which the SDKs use to find their own components. */
  static ObjectStore open(BucketUrl bucket, StorageSettings settings) {
    Thread thread = Thread.currentThread();
    ClassLoader previous = thread.getContextClassLoader();
    thread.setContextClassLoader(loader());
    try {
      for (ObjectStore.Service service : ServiceLoader.load(ObjectStore.Service.class, loader())) {
        if (service.scheme().equals(bucket.scheme())) {
          return service.open(bucket, settings);
        }
      }
    } finally {
      thread.setContextClassLoader(previous);
    }
    throw Errors.usage(
        "%s is in an object store. Add the library lockstep-cloud to the class path.", bucket);
  }

  private static synchronized ClassLoader loader() {
    if (loader == null) {
      String folder = System.getProperty(FOLDER_PROPERTY);
      ClassLoader own = ObjectStoreLoader.class.getClassLoader();
      loader =
          folder == null
              ? own
              : new URLClassLoader(
                  Storage.list(Path.of(folder)).stream()
                      .map(jar -> Storage.get(jar, () -> jar.toUri().toURL()))
                      .toArray(URL[]::new),
                  own);
    }
    return loader;
  }
}
