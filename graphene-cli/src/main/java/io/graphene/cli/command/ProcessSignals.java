package io.graphene.cli.command;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import org.slf4j.LoggerFactory;

/**
 * The process's own signals. A shutdown hook can neither hear SIGHUP nor choose the exit code, so
 * this uses {@code sun.misc.Signal}: by reflection, since javac has no way to name it quietly.
 */
final class ProcessSignals implements Signals {
  @Override
  public void onStop(Runnable action) {
    handle("TERM", action);
    handle("INT", action);
  }

  @Override
  public void onReload(Runnable action) {
    handle("HUP", action);
  }

  private static void handle(String name, Runnable action) {
    try {
      Class<?> signal = Class.forName("sun.misc.Signal");
      Class<?> handler = Class.forName("sun.misc.SignalHandler");
      MethodHandle run =
          MethodHandles.publicLookup()
              .findVirtual(Runnable.class, "run", MethodType.methodType(void.class))
              .bindTo(action);
      signal
          .getMethod("handle", signal, handler)
          .invoke(
              null,
              signal.getConstructor(String.class).newInstance(name),
              MethodHandleProxies.asInterfaceInstance(
                  handler, MethodHandles.dropArguments(run, 0, signal)));
    } catch (InvocationTargetException e) {
      // Windows has no SIGHUP, and -Xrs keeps all signals from Java.
      LoggerFactory.getLogger(ProcessSignals.class).info("SIG{} is not available here", name);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this runtime lacks the module jdk.unsupported", e);
    }
  }
}
