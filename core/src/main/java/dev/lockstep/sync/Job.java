package dev.lockstep.sync;

import dev.lockstep.connector.DestinationTable;
import dev.lockstep.connector.Engine;
import dev.lockstep.connector.Source;
import dev.lockstep.pipeline.TableSpec;

/**
 * One table with both its ends open and its lock held.
 *
 * @param engine the destination's
 */
record Job(TableSpec spec, Source source, Engine engine, DestinationTable table, Report report) {}
