package io.graphene.internal.crypto;

import io.graphene.Suite.KeyExchange;
import io.graphene.Suite.Signing;
import io.graphene.internal.call.Workers;
import java.util.Map;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Ephemeral and temporary keys, made ahead of time when a core is free. Each is handed out once.
 */
public final class FreshKeys {
  private static final int STOCK = 8;

  // The queue holds at most one task for each stock.
  private static final Executor MAKER = Workers.pool("graphene-keys", 1, 64);

  private static final Stock<X25519Key> X25519 = new Stock<>(X25519Key::generate);
  private static final Map<KeyExchange, Stock<KeyShare>> SHARES = new ConcurrentHashMap<>();
  private static final Map<Signing, Stock<SigningKey>> SIGNING = new ConcurrentHashMap<>();

  private FreshKeys() {}

  /** Returns an unused X25519 key. */
  public static X25519Key x25519() {
    return X25519.take();
  }

  /** Returns an unused share. */
  public static KeyShare share(KeyExchange exchange) {
    return SHARES
        .computeIfAbsent(exchange, e -> new Stock<>(() -> KeyExchanges.generate(e)))
        .take();
  }

  /** Returns an unused signing key. */
  public static SigningKey signingKey(Signing signing) {
    return SIGNING.computeIfAbsent(signing, s -> new Stock<>(() -> SigningKey.generate(s))).take();
  }

  private static final class Stock<T> {
    private final Supplier<T> factory;
    private final BlockingQueue<T> ready = new ArrayBlockingQueue<>(STOCK);
    private final AtomicLong taken = new AtomicLong();
    private final AtomicBoolean refilling = new AtomicBoolean();

    Stock(Supplier<T> factory) {
      this.factory = factory;
    }

    T take() {
      T key = ready.poll();
      // A short-lived process makes a few handshakes, and would only waste a stock.
      boolean regular = taken.incrementAndGet() > STOCK;
      if (regular && ready.size() <= STOCK / 2 && refilling.compareAndSet(false, true)) {
        MAKER.execute(this::refill);
      }
      return key == null ? factory.get() : key;
    }

    private void refill() {
      try {
        for (int room = ready.remainingCapacity(); room > 0; room--) {
          ready.add(factory.get());
        }
      } finally {
        refilling.set(false);
      }
    }
  }
}
