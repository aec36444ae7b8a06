/** What hashing on several cores gains for large signed messages. */
@NullMarked
package io.graphene.benchmarks.bulk;

import org.jspecify.annotations.NullMarked;
