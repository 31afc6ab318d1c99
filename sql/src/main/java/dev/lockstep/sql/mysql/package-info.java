/** MySQL and MariaDB, as a source and as a destination. */
@NullMarked
package dev.lockstep.sql.mysql;

import org.jspecify.annotations.NullMarked;
