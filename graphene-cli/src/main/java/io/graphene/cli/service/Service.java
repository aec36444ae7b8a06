package io.graphene.cli.service;

import java.net.InetSocketAddress;
import java.time.Duration;

/** Something that listens until it is told to stop. */
public interface Service {
  InetSocketAddress address();

  /** Returns whether new work should be sent here. It must not block. */
  boolean isReady();

  /** Drains for at most this long, then stops and frees everything. */
  void shutdown(Duration grace);
}
