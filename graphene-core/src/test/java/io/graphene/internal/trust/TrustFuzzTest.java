package io.graphene.internal.trust;

import static io.graphene.internal.trust.SampleTrust.PAGE;
import static io.graphene.internal.trust.SampleTrust.RECORD;
import static io.graphene.internal.trust.SampleTrust.ROOT;
import static io.graphene.internal.trust.SampleTrust.ROOTS;
import static io.graphene.internal.trust.SampleTrust.ROOT_KEYS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.graphene.Reason;
import io.graphene.Suite;
import io.graphene.internal.crypto.Hash;
import io.graphene.internal.crypto.SigningKey;
import io.graphene.internal.crypto.VerifyingKey;
import io.graphene.internal.netty.Address;
import io.graphene.internal.wire.Slice;
import io.graphene.internal.wire.Writer;
import io.graphene.testing.FuzzTarget;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;

/**
 * Join tokens, key records, feed pages, sealing keys and roots. Where a checksum or the key
 * server's signature would turn every input away, the input gets a true one.
 */
class TrustFuzzTest extends FuzzTarget {
  private static final int TOKEN_TEXT = 0;
  private static final int TOKEN_FIELDS = 1;
  private static final int KEY_RECORD = 2;
  private static final int SIGNED_PAGE = 3;
  private static final int PAGE_FIELDS = 4;
  private static final int SEALING_KEY_FIELDS = 5;
  private static final int ROOT_FIELDS = 6;
  private static final int CHECKSUM = 4;

  TrustFuzzTest() {
    super(
        500,
        2,
        Reason.MALFORMED,
        Reason.BAD_TOKEN,
        Reason.BAD_SIGNATURE,
        Reason.UNKNOWN_KEY,
        Reason.UNSUPPORTED_SUITE,
        Reason.STALE_TRUST);
  }

  @Override
  protected List<byte[]> examples() {
    List<Address> addresses = List.of(Address.parse("keys.example:1"), Address.parse("[::1]:2"));
    String token = JoinToken.generate(addresses, ROOT).encode();
    byte[] bytes = Base64.getUrlDecoder().decode(token.substring(JoinToken.PREFIX.length()));
    SealingKey key = new SealingKey(RECORD.name(), 1, new byte[32]);
    return List.of(
        tagged(TOKEN_TEXT, (" " + token + "\r\n").getBytes(UTF_8)),
        tagged(TOKEN_FIELDS, Arrays.copyOf(bytes, bytes.length - CHECKSUM)),
        tagged(KEY_RECORD, RECORD.encode()),
        tagged(SIGNED_PAGE, PAGE.sign(ROOT_KEYS)),
        tagged(PAGE_FIELDS, Signed.decode(PAGE.sign(ROOT_KEYS)).content()),
        tagged(SEALING_KEY_FIELDS, key.write(new Writer()).toArray()),
        tagged(ROOT_FIELDS, ROOT.write(new Writer()).toArray()));
  }

  @Override
  protected List<byte[]> nearMisses() {
    List<byte[]> records = new ArrayList<>();
    for (Suite.Signing signing :
        List.of(Suite.Signing.ECDSA_P256, Suite.Signing.ECDSA_P384, Suite.Signing.RSA_2048)) {
      SigningKey key = SigningKey.generate(signing);
      List<VerifyingKey> keys = List.of(key.verifyingKey());
      KeyRecord record = KeyRecord.issue("a", Role.ADMIN, keys, Instant.EPOCH, List.of(key));
      records.add(tagged(KEY_RECORD, record.encode()));
    }
    return records;
  }

  @Override
  protected void take(byte[] input) {
    byte[] bytes = rest(input);
    switch (choice(input, ROOT_FIELDS + 1)) {
      case TOKEN_TEXT -> {
        String token = JoinToken.parse(new String(bytes, UTF_8)).encode();
        assertThat(JoinToken.parse(token).encode()).isEqualTo(token);
      }
      case TOKEN_FIELDS -> {
        byte[] checksum = Arrays.copyOf(Hash.BLAKE2B.digest(Slice.of(bytes)), CHECKSUM);
        byte[] whole = new Writer().raw(bytes).raw(checksum).toArray();
        String token =
            JoinToken.PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(whole);
        assertThat(JoinToken.parse(token).encode()).isEqualTo(token);
      }
      case KEY_RECORD -> {
        KeyRecord record = KeyRecord.decode(bytes);
        assertSame(record.encode(), bytes);
        // As for a pin, this puts the input's own keys to work on the input's own signatures.
        record.issuedBy(record.keys());
        assertSame(ROOTS.check(record).encode(), RECORD.encode());
      }
      case SIGNED_PAGE -> {
        FeedPage.verify(bytes, ROOTS);
        assertSame(bytes, PAGE.sign(ROOT_KEYS));
      }
      case PAGE_FIELDS -> {
        byte[] signed = sign("graphene feed page", bytes);
        FeedPage page = FeedPage.verify(signed, ROOTS);
        assertSame(page.sign(ROOT_KEYS), signed);
        new Revocations().apply(page);
      }
      case SEALING_KEY_FIELDS -> {
        byte[] signed = sign("graphene sealing key", bytes);
        assertSame(SealingKey.verify(signed, RECORD.name(), ROOTS).sign(ROOT_KEYS), signed);
      }
      default -> {
        Root root = Roots.decode(List.of(sign("graphene root", bytes))).newest();
        assertSame(root.write(new Writer()).toArray(), bytes);
        root.channelSuite(RECORD.keys());
        assertThat(root.hash()).isNotEmpty();
      }
    }
  }

  private static byte[] sign(String label, byte[] content) {
    return Signed.sign(label, new Writer().raw(content), ROOT_KEYS).encode();
  }
}
