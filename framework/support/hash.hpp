#pragma once

#include <xxhash.h>

#include <cstdint>
#include <string_view>

namespace ssvm {

/// XXH3, whose values are fixed by its specification. Pass one hash as the seed of the next to chain them.
inline std::uint64_t hash(std::string_view bytes, std::uint64_t seed = 0) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace ssvm
