// What one core of this machine can do, measured with nothing in the way.
#pragma once

namespace limits {

/// Double-precision multiply-adds a second.
double multiply_adds();
/// Pairs of an addition and a maximum a second.
double add_maxes();
/// Bytes a second that loads take from an array of 32 kB, which fits the first-level cache.
double cached_bytes();

}  // namespace limits
