package dev.lockstep.cloud;

import dev.lockstep.testing.contract.Share;

@Share(part = 6, of = 6, rotatesAll = true)
final class AzureContractTest extends StoreContract {
  AzureContractTest() {
    super("azure", 0);
  }
}
