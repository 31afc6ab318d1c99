/** The list of files that an inbox table has loaded, and the archive to which they move. */
@NullMarked
package dev.lockstep.connector.ledger;

import org.jspecify.annotations.NullMarked;
