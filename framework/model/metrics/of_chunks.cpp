#include "model/metrics/of_chunks.hpp"

#include <ssvm/chunks.hpp>
#include <ssvm/labels.hpp>

namespace ssvm {

void measure_chunks(std::span<const char* const> truth, std::span<const std::string> predicted, Ratio* ratios) {
  const auto gold = chunks::among_known(truth, truth, unknown_label);
  const auto found = chunks::among_known(predicted, truth, unknown_label);
  const auto is_right = [&](const chunks::Chunk& chunk) { return std::ranges::binary_search(gold, chunk); };
  const auto right = static_cast<double>(std::ranges::count_if(found, is_right));
  ratios[0] = {2 * right, static_cast<double>(gold.size() + found.size())};
  ratios[1] = {right, static_cast<double>(found.size())};
  ratios[2] = {right, static_cast<double>(gold.size())};
}

}  // namespace ssvm
