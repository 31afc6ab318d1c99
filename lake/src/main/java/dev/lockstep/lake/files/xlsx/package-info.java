/**
 * Streams the cells of Excel workbooks, with the JDK's zip and XML readers. No library is used,
 * because a workbook with 3 million distinct texts must load in a heap of 128 MB. fastexcel-reader
 * 0.20.2 runs out of that heap, and excel-streaming-reader 5.2.0 adds 20 MB of jars and takes
 * nearly as long to read them as Lockstep takes to load them.
 */
@NullMarked
package dev.lockstep.lake.files.xlsx;

import org.jspecify.annotations.NullMarked;
