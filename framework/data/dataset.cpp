#include "data/dataset.hpp"

#include <algorithm>
#include <numeric>
#include <ssvm/labels.hpp>

#include "data/limits.hpp"
#include "data/text_file.hpp"
#include "support/error.hpp"

namespace ssvm {

std::pair<const char*, bool> TextPool::intern(std::string_view text) {
  if (const auto found = texts_.find(text); found != texts_.end()) return {found->c_str(), false};
  return {texts_.emplace(text).first->c_str(), true};
}

Subset Dataset::all() const {
  Subset examples(size());
  std::iota(examples.begin(), examples.end(), 0);
  return examples;
}

std::string Dataset::where(std::size_t example, std::size_t line) const {
  const std::size_t at = std::min(example_start[example] + line, example_start[example + 1] - 1);
  return fmt::format("{}:{}", source, line_numbers[at]);
}

const char* Dataset::keep(std::string_view text_of_line, std::size_t number) {
  const auto [copy, is_new] = pool->intern(text_of_line);
  if (is_new) require_utf8(text_of_line, fmt::format("{}:{}", source, number));
  return copy;
}

void Dataset::add_line(std::string_view label, std::size_t number) {
  if (lines() - example_start.back() == limits::example_lines) {
    refuse("{}:{}: the example is longer than the limit of {} lines", source, number, limits::example_lines);
  }
  labels.push_back(keep(label, number));
  targets.push_back(to_number(label).value_or(NAN));
  line_numbers.push_back(number);
  labelled = labelled || !label.empty();
}

void Dataset::end_example() {
  if (lines() > example_start.back()) example_start.push_back(lines());
}

Dataset single_lines(Dataset data) {
  data.example_start.resize(data.lines() + 1);
  std::iota(data.example_start.begin(), data.example_start.end(), 0);
  data.grouped = false;
  data.group_names.clear();
  data.edge_start.clear();
  return data;
}

}  // namespace ssvm
