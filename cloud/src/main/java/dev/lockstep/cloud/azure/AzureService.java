package dev.lockstep.cloud.azure;

import dev.lockstep.lake.stores.BucketUrl;
import dev.lockstep.lake.stores.ObjectStore;
import dev.lockstep.pipeline.StorageSettings;

/** {@code abfss://container@account.dfs.core.windows.net/prefix}. */
public final class AzureService implements ObjectStore.Service {
  @Override
  public String scheme() {
    return "abfss";
  }

  @Override
  public ObjectStore open(BucketUrl container, StorageSettings settings) {
    return new AzureStore(new AzureAccess(container, settings, System.getenv()).client());
  }
}
