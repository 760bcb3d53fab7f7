// Seeded choices of examples. Each keeps groups whole, and the classes in proportion.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "data/dataset.hpp"

namespace ssvm {

struct Fold {
  Subset train, held_out;
};

/// The examples of each group. Where the data names none, each example is one.
std::vector<Subset> groups_of(const Dataset& data);

/// `strata` has one entry per example.
std::vector<Fold> make_folds(std::vector<Subset> groups, std::span<const std::int32_t> strata, std::size_t count,
                             std::uint64_t seed);

/// About this share of the examples, in their order. With one seed, a smaller share lies within a larger.
Subset share_of(const Dataset& data, double fraction, std::uint64_t seed);

}  // namespace ssvm
