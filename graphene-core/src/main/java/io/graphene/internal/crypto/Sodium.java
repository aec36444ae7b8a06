package io.graphene.internal.crypto;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.graphene.internal.wire.Slice;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Blake2b from the system's libsodium. The first use of this class loads it, which is slow. */
@SuppressWarnings("restricted")
final class Sodium {
  private static final List<String> FILES = List.of("libsodium.so.26", "libsodium.so.23");
  private static final int SIZE = 64;

  // A constant, so that the JIT can inline the call.
  private static final @Nullable MethodHandle BLAKE2B = link();

  private Sodium() {}

  static boolean isLoaded() {
    return BLAKE2B != null;
  }

  /** Returns Blake2b-512, keyed unless the key is empty. A collection waits until it returns. */
  static byte[] blake2b(byte[] key, Slice input) {
    if (BLAKE2B == null) {
      throw new IllegalStateException("libsodium is not loaded");
    }
    byte[] output = new byte[SIZE];
    MemorySegment text =
        MemorySegment.ofArray(input.array()).asSlice(input.offset(), input.length());
    int status;
    try {
      status =
          (int)
              BLAKE2B.invokeExact(
                  MemorySegment.ofArray(output),
                  (long) SIZE,
                  text,
                  text.byteSize(),
                  MemorySegment.ofArray(key),
                  (long) key.length);
    } catch (Throwable e) {
      throw new IllegalStateException(e);
    }
    if (status != 0) {
      throw new IllegalArgumentException("a Blake2b key is too long");
    }
    return output;
  }

  private static @Nullable MethodHandle link() {
    // Without native access the JVM would warn, and the descriptor has a size_t of 64 bits.
    if (!Providers.nativeAllowed()
        || !Sodium.class.getModule().isNativeAccessEnabled()
        || ADDRESS.byteSize() != Long.BYTES) {
      return null;
    }
    for (String file : FILES) {
      try {
        return link(SymbolLookup.libraryLookup(file, Arena.global()));
      } catch (Throwable e) {
        LoggerFactory.getLogger(Sodium.class).debug("{} did not load: {}", file, e.toString());
      }
    }
    return null;
  }

  private static MethodHandle link(SymbolLookup library) throws Throwable {
    Linker linker = Linker.nativeLinker();
    // This picks the code that suits the processor.
    MethodHandle init =
        linker.downcallHandle(library.findOrThrow("sodium_init"), FunctionDescriptor.of(JAVA_INT));
    if ((int) init.invokeExact() < 0) {
      throw new IllegalStateException("sodium_init failed");
    }
    return linker.downcallHandle(
        library.findOrThrow("crypto_generichash_blake2b"),
        FunctionDescriptor.of(JAVA_INT, ADDRESS, JAVA_LONG, ADDRESS, JAVA_LONG, ADDRESS, JAVA_LONG),
        Linker.Option.critical(/* allowHeapAccess= */ true));
  }
}
