package io.graphene.benchmarks.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class TurnsTest {
  private final List<String> order = new CopyOnWriteArrayList<>();

  @Test
  void theLowestRankGoesFirstAndEqualRanksAlternate() throws IOException {
    Turns.give(
        List.of(player("a", 1, 2, 3, 9, Long.MAX_VALUE), player("b", 2, 3, 4, Long.MAX_VALUE)));
    assertThat(order).containsExactly("a1", "b2", "a2", "b3", "a3", "b4", "a9");
  }

  @Test
  void aJvmThatDiesEndsTheRun() throws IOException {
    List<Integer> ports = List.of(player("a", 1), player("b", 2, Long.MAX_VALUE));
    assertThatIOException().isThrownBy(() -> Turns.give(ports)).withMessageContaining("failed");
  }

  private int player(String name, long... ranks) throws IOException {
    ServerSocket listener = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
    new Thread(
            () -> {
              try (listener;
                  Socket umpire = listener.accept()) {
                for (long rank : ranks) {
                  new DataOutputStream(umpire.getOutputStream()).writeLong(rank);
                  if (umpire.getInputStream().read() == 0 && rank != Long.MAX_VALUE) {
                    order.add(name + rank);
                  }
                }
              } catch (IOException e) {
                order.add(name + " failed");
              }
            })
        .start();
    return listener.getLocalPort();
  }
}
