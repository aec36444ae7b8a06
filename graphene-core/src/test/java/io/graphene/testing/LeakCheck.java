package io.graphene.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.buffer.ByteBufAllocator;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.ResourceLeakDetectorFactory;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Fails any test class after which Netty finds a leaked buffer. JUnit loads it for every class. */
public final class LeakCheck implements AfterAllCallback {
  private static final Queue<String> LEAKS = new ConcurrentLinkedQueue<>();

  static {
    ResourceLeakDetectorFactory.setResourceLeakDetectorFactory(
        new ResourceLeakDetectorFactory() {
          @Override
          @SuppressWarnings("deprecation")
          public <T> ResourceLeakDetector<T> newResourceLeakDetector(
              Class<T> resource, int samplingInterval, long maxActive) {
            return new ResourceLeakDetector<>(resource, samplingInterval) {
              @Override
              protected void reportTracedLeak(String type, String records) {
                LEAKS.add(type + records);
              }

              @Override
              protected void reportUntracedLeak(String type) {
                LEAKS.add(type);
              }
            };
          }
        });
  }

  /** Collects garbage, and returns the leaks found since the last call. */
  public static List<String> collect() throws InterruptedException {
    System.gc();
    Thread.sleep(20);
    // Netty reports leaks when it next allocates.
    ByteBufAllocator.DEFAULT.directBuffer(1).release();
    List<String> found = List.copyOf(LEAKS);
    LEAKS.clear();
    return found;
  }

  @Override
  public void afterAll(ExtensionContext context) throws InterruptedException {
    assertThat(collect()).as("leaked buffers").isEmpty();
  }
}
