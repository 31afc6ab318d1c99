/** Azure Data Lake Storage Gen2 and Blob Storage, both through the Blob service. */
@NullMarked
package dev.lockstep.cloud.azure;

import org.jspecify.annotations.NullMarked;
