package io.graphene.cks.internal.serve;

import static io.graphene.testing.Failing.reasonOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.cks.ServerFolder;
import io.graphene.cks.internal.store.Database;
import io.graphene.cks.internal.store.Store;
import io.graphene.client.internal.directory.Call;
import io.graphene.internal.netty.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StoreLimitsTest {
  @TempDir Path dir;

  @Test
  void aReplicaTurnsAwayFollowersPastItsLimit() {
    ServerFolder folder = new ServerFolder(dir.resolve("cks"));
    folder.init(List.of(new Address("127.0.0.1", 7400)), null, Suite.DEFAULT);
    try (Store store = folder.openStore(Clock.systemUTC());
        Replica replica = new Replica(store, Clock.systemUTC())) {
      replica.refresh();
      var query = new Call.FeedQuery(store.head().era(), store.head().feedLength(), 1000);
      for (int i = 0; i < 250_000; i++) {
        var _ = replica.follow(query, Runnable::run);
      }

      assertThat(reasonOf(() -> replica.follow(query, Runnable::run)))
          .isEqualTo(Reason.KEY_SERVER_UNAVAILABLE);
    }
  }

  @Test
  void aWaitForADatabaseConnectionEnds() throws IOException {
    try (Database database =
        new Database(Database.SQLITE + Files.createFile(dir.resolve("keys.db")))) {
      assertThat(hold(database, 11)).isTrue();

      assertThat(reasonOf(() -> hold(database, 12))).isEqualTo(Reason.KEY_SERVER_UNAVAILABLE);
    }
  }

  private static boolean hold(Database database, int connections) {
    return connections == 0 || database.read(sql -> hold(database, connections - 1));
  }
}
