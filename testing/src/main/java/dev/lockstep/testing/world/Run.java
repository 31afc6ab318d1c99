package dev.lockstep.testing.world;

import dev.lockstep.testing.world.DestinationTable.Contents;
import java.util.List;
import java.util.Set;

/**
 * One command, with all that the independent readers saw around it.
 *
 * @param source the rows that it was to read, when it began and when it ended
 * @param live the rows that it must not harm: in each state of the real source that it could know
 * @param obstacles what the world had put in its way
 */
record Run(
    Command command,
    Options options,
    Command.Answer answer,
    Contents before,
    Contents after,
    List<List<Row>> source,
    List<List<Row>> live,
    Set<Obstacle> obstacles) {}
