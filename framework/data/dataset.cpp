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

Dataset first_examples(Dataset data, std::size_t count) {
  if (count >= data.size()) return data;
  const auto first_rows = [](const NamedRows& rows, std::size_t kept) {
    RowCollector collector;
    std::vector<Feature> row;
    for (std::size_t r = 0; r < kept; ++r, row.clear()) {
      for (std::size_t k = rows.start[r]; k < rows.start[r + 1]; ++k)
        row.push_back({rows.ids[rows.column[k]], rows.value[k]});
      collector.add_sorted(row);
    }
    return std::make_shared<NamedRows>(std::move(collector).finish());
  };
  data.example_start.resize(count + 1);
  const std::size_t lines = data.example_start.back();
  data.labels.resize(lines);
  data.targets.resize(lines);
  data.rows = first_rows(*data.rows, lines);
  if (data.edge_rows) data.edge_rows = first_rows(*data.edge_rows, data.edge_start[count]);
  return data;
}

Dataset single_lines(Dataset data) {
  data.example_start.resize(data.lines() + 1);
  std::iota(data.example_start.begin(), data.example_start.end(), 0);
  data.grouped = false;
  data.group_names.clear();
  data.edge_start.clear();
  data.edge_rows.reset();
  return data;
}

}  // namespace ssvm
