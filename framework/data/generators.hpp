#pragma once

#include <cstdint>
#include <string>

#include "data/dataset.hpp"

namespace ssvm {

/// Separated by spaces.
inline constexpr const char* generator_names = "three-classes circle moons noisy-sequences";

/// A synthetic data set that depends on the arguments alone.
Dataset generate(const std::string& name, std::size_t examples, std::uint64_t seed);

}  // namespace ssvm
