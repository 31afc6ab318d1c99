/**
 * Incremental loading of a folder: matching its files with the ledger, ordering the batches, and
 * archiving.
 */
@NullMarked
package dev.lockstep.lake.files.inbox;

import org.jspecify.annotations.NullMarked;
