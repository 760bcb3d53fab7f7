// Past these, input is refused before memory is spent on it. docs/data.md lists them.
#pragma once

#include <cstddef>

namespace ssvm::limits {

inline constexpr std::size_t line_bytes = 256'000'000;
inline constexpr std::size_t labels = 100'000;
inline constexpr std::size_t example_lines = 1'000'000;
/// Numbers in one dense array: the weights, one example's score table, or centred data.
inline constexpr std::size_t dense_entries = 1'000'000'000;
inline constexpr std::size_t bracket_depth = 2000;
inline constexpr std::size_t trials = 100'000;
/// Operations for one example's scores or k best outputs: some seconds.
inline constexpr double work_of_answer = 2e9;
/// Of each label, a model names so many features where ids are hashes.
inline constexpr std::size_t named_features = 1000;

}  // namespace ssvm::limits
