// Metrics of whole chunks, as conlleval has them, for any plugin whose lines are spelt as tags.
#pragma once

#include <array>
#include <span>
#include <ssvm/views.hpp>

namespace ssvm {

inline constexpr std::array chunk_metrics{"chunk_f1", "chunk_precision", "chunk_recall"};

/// Fills a ratio for each of those.
void measure_chunks(std::span<const char* const> truth, std::span<const std::string> predicted, Ratio* ratios);

}  // namespace ssvm
