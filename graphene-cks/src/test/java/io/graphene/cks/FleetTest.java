package io.graphene.cks;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a fleet in a folder of its own. */
abstract class FleetTest {
  @TempDir Path dir;
  Fleet fleet;

  @BeforeEach
  void makeFleet() {
    fleet = new Fleet(dir);
  }

  @AfterEach
  void closeFleet() {
    fleet.close();
  }
}
