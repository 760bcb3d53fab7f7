#pragma once

#include <ssvm/chunks.hpp>
#include <ssvm/plugin.hpp>

inline constexpr std::array chunk_metrics{ssvm::Metric{"chunk_f1", 1, 0}, ssvm::Metric{"chunk_precision", 1, 0},
                                          ssvm::Metric{"chunk_recall", 1, 0}};

/// `found` is sorted.
inline void measure_chunks(const ssvm::Example& x, std::vector<ssvm::chunks::Chunk> found, ssvm::Ratio* ratios) {
  const std::span truth(x.labels, x.lines);
  const auto gold = ssvm::chunks::away_from(ssvm::unknown_label, truth, ssvm::chunks::find(truth));
  found = ssvm::chunks::away_from(ssvm::unknown_label, truth, std::move(found));
  const auto is_right = [&](const ssvm::chunks::Chunk& chunk) { return std::ranges::binary_search(gold, chunk); };
  const auto right = static_cast<double>(std::ranges::count_if(found, is_right));
  ratios[0] = {2 * right, static_cast<double>(gold.size() + found.size())};
  ratios[1] = {right, static_cast<double>(found.size())};
  ratios[2] = {right, static_cast<double>(gold.size())};
}
