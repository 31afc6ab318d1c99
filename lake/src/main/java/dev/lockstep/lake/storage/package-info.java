/** Files on local disk: writing them durably, and naming them in SQL and in folders. */
@NullMarked
package dev.lockstep.lake.storage;

import org.jspecify.annotations.NullMarked;
