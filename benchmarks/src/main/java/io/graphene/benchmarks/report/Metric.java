package io.graphene.benchmarks.report;

import io.graphene.benchmarks.measure.Results.Timing;
import java.util.Locale;

/** A figure that each cell has. */
enum Metric {
  ROUND_TRIP("Round trip", "Microseconds for one call"),
  SERVER_CPU("Server CPU", "Microseconds of the server's CPU for one call"),
  WIRE("Bytes on the wire", "Bytes that one call adds to its two bodies"),
  ALLOCATION("Server allocation", "KB of heap that the server allocates for one call");

  final String heading;
  final String unit;

  Metric(String heading, String unit) {
    this.heading = heading;
    this.unit = unit;
  }

  double of(Timing timing) {
    return switch (this) {
      case ROUND_TRIP -> timing.micros();
      case SERVER_CPU -> timing.serverMicros();
      case WIRE -> timing.addedBytes();
      case ALLOCATION -> timing.serverAllocated() / 1024;
    };
  }

  String chartFile() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-') + ".svg";
  }
}
