package dev.lockstep.connector.capture;

import dev.lockstep.types.Column;
import dev.lockstep.types.TableSchema;
import java.util.List;

/**
 * A source table whose changes are wanted.
 *
 * @param relation its name, for use after FROM
 * @param key the source's columns that identify a row; empty if there are none
 * @param maxKeys how many changed keys are worth reading one by one, rather than the whole table
 */
public record CapturedTable(String relation, TableSchema schema, List<Column> key, long maxKeys) {}
