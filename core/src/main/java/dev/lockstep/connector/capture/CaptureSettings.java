package dev.lockstep.connector.capture;

import dev.lockstep.pipeline.CaptureMethod;

/**
 * How a source's changes are to be read.
 *
 * @param name the name of the objects, such as a replication slot, that serve one destination
 * @param readOnly true for commands other than a sync. They must leave nothing in the source, and
 *     must work while a sync is running.
 * @param maxLogBytes a table that is further behind than this holds no log
 */
public record CaptureSettings(
    CaptureMethod method, String name, boolean readOnly, long maxLogBytes) {}
