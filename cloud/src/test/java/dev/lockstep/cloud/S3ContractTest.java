package dev.lockstep.cloud;

final class S3ContractTest extends StoreContract {
  S3ContractTest() {
    super("s3", 1);
  }
}
