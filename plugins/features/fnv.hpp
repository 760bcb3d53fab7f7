#pragma once

#include <cstdint>
#include <string_view>

/// FNV-1a, without regard to ASCII case. Models hold these hashes, so they must never change.
inline std::uint64_t hash_of(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325U;
  for (const unsigned char c : text) hash = (hash ^ (c >= 'A' && c <= 'Z' ? c + 32U : c)) * 0x100000001B3U;
  return hash;
}

/// The hash of a list that is one part longer.
inline std::uint64_t extended(std::uint64_t hash, std::uint64_t part) {
  return ((hash ^ (hash >> 31U)) * 0x9E3779B97F4A7C15U) + part;
}
