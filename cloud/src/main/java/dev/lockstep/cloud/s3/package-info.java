/** Amazon S3, and stores that speak its protocol. */
@NullMarked
package dev.lockstep.cloud.s3;

import org.jspecify.annotations.NullMarked;
