/** What every long-running service shares: configuration, status, reload and drain. */
@NullMarked
package io.graphene.cli.service;

import org.jspecify.annotations.NullMarked;
