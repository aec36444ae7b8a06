package io.graphene.internal.receipt;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The parts of a message that its statement covers.
 *
 * @param request for a response, the receipt of the request that it answers
 */
public record Content(
    long number,
    String method,
    Map<String, String> headers,
    int status,
    BodyDigest body,
    @Nullable SignedReceipt request) {}
