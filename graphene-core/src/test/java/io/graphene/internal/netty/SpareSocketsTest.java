package io.graphene.internal.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.netty.channel.Channel;
import io.netty.channel.embedded.EmbeddedChannel;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class SpareSocketsTest {
  private final List<Channel> made = new ArrayList<>();
  private final SpareSockets spares =
      new SpareSockets(() -> {
        made.add(Transport.newSocket());
        return made.get(made.size() - 1);
      });

  @Test
  void aClientThatHasNotReconnectedHoldsNoSpare() {
    spares.renew();
    assertThat(made).isEmpty();
  }

  @Test
  void aSpentSocketIsTradedForOneThatIsHandedOutOnce() {
    Channel spent = new EmbeddedChannel();
    spares.keep(spent);
    assertThat(spent.isOpen()).isTrue();
    spares.renew();
    assertThat(spent.isOpen()).isFalse();
    assertThat(made).hasSize(1);

    List<Channel> taken = List.of(spares.newChannel(), spares.newChannel());
    spares.release();
    assertThat(taken).isEqualTo(made).allMatch(Channel::isOpen);
    taken.forEach(socket -> socket.unsafe().closeForcibly());
  }

  @Test
  void oneOfEachIsHeldUntilTheRelease() {
    List<Channel> spent = new ArrayList<>();
    for (int i = 0; i < 4; i++) {
      spares.renew();
      spent.add(new EmbeddedChannel());
      spares.keep(spent.get(i));
    }
    assertThat(spent).filteredOn(Channel::isOpen).hasSize(1);
    assertThat(made).hasSize(1);

    spares.release();
    assertThat(spent).noneMatch(Channel::isOpen);
    assertThat(made).noneMatch(Channel::isOpen);
  }
}
