package dev.lockstep.cli;

import com.sun.jdi.Bootstrap;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.IllegalConnectorArgumentsException;
import com.sun.jdi.connect.ListeningConnector;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.VMDeathEvent;
import com.sun.jdi.event.VMDisconnectEvent;
import com.sun.jdi.request.ClassPrepareRequest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A command under a debugger, which holds it still each time it forces a file to the disk. */
final class Paused implements AutoCloseable {
  private final Shell.Started started;
  private final VirtualMachine machine;

  Paused(Path folder, String... arguments) throws IOException, IllegalConnectorArgumentsException {
    ListeningConnector connector =
        Bootstrap.virtualMachineManager().listeningConnectors().stream()
            .filter(each -> each.transport().name().equals("dt_socket"))
            .findFirst()
            .orElseThrow();
    Map<String, Connector.Argument> settings = connector.defaultArguments();
    settings.get("localAddress").setValue("127.0.0.1");
    settings.get("port").setValue("0");
    String port = connector.startListening(settings).replaceFirst(".*:", "");
    try {
      started =
          new Shell(folder)
              .export(
                  "LOCKSTEP_JAVA_OPTS",
                  "-agentlib:jdwp=transport=dt_socket,suspend=y,address=127.0.0.1:" + port)
              .start(arguments);
      machine = connector.accept(settings);
    } finally {
      connector.stopListening(settings);
    }
    ClassPrepareRequest loaded = machine.eventRequestManager().createClassPrepareRequest();
    loaded.addClassFilter("dev.lockstep.lake.storage.LocalDisk");
    loaded.enable();
  }

  /** Runs on until a condition holds at one of those points; false if the command ended first. */
  boolean runUntil(BooleanSupplier condition) throws InterruptedException {
    while (true) {
      EventSet events = machine.eventQueue().remove();
      for (Event event : events) {
        if (event instanceof ClassPrepareEvent loaded) {
          machine
              .eventRequestManager()
              .createBreakpointRequest(
                  loaded.referenceType().methodsByName("force").get(0).location())
              .enable();
        } else if (event instanceof BreakpointEvent && condition.getAsBoolean()) {
          return true;
        } else if (event instanceof VMDeathEvent || event instanceof VMDisconnectEvent) {
          return false;
        }
      }
      events.resume();
    }
  }

  Ended finish() throws IOException, InterruptedException {
    machine.dispose();
    return started.await();
  }

  /** Is {@code kill -9}. */
  @Override
  public void close() {
    started.close();
  }
}
