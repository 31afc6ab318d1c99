package dev.lockstep.cloud;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A test of a store and a format, for all six pairs. */
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@CsvSource({
  "s3, iceberg",
  "s3, delta",
  "s3, parquet",
  "azure, iceberg",
  "azure, delta",
  "azure, parquet"
})
@interface InEveryStore {}
