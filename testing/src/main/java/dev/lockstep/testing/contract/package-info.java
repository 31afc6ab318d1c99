/**
 * What every source and destination must do, checked through the public API. A connector runs it by
 * extending {@link dev.lockstep.testing.contract.SyncContract}.
 */
@NullMarked
package dev.lockstep.testing.contract;

import org.jspecify.annotations.NullMarked;
