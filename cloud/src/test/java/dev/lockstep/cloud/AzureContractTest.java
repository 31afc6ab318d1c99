package dev.lockstep.cloud;

final class AzureContractTest extends StoreContract {
  AzureContractTest() {
    super("azure", 0);
  }
}
