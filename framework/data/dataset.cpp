#include "data/dataset.hpp"

#include <algorithm>
#include <numeric>
#include <ssvm/labels.hpp>
#include <utility>

#include "data/limits.hpp"
#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/hash.hpp"

namespace ssvm {

std::pair<const char*, bool> TextPool::intern(std::string_view text) {
  if (const auto found = texts_.find(text); found != texts_.end()) return {found->c_str(), false};
  return {texts_.emplace(text).first->c_str(), true};
}

Dataset Dataset::of(const Rows& rows, std::span<const std::string> labels, Starts example_start,
                    std::vector<double> weights) {
  Dataset data{.source = "the data in memory", .is_file = false, .weights = std::move(weights)};
  if (rows.count() == 0) refuse("{} holds no examples", data.source);
  if (example_start.empty()) {
    example_start.resize(rows.count() + 1);
    std::iota(example_start.begin(), example_start.end(), 0);
  }
  if (example_start.front() != 0 || example_start.back() != rows.count() ||
      std::ranges::adjacent_find(example_start, std::greater_equal()) != example_start.end()) {
    refuse("the examples' starts must rise from 0 to the {} rows", rows.count());
  }
  if (!labels.empty() && labels.size() != rows.count())
    refuse("there are {} labels for {} rows", labels.size(), rows.count());
  std::size_t longest = 0;
  for (std::size_t e = 0; e + 1 < example_start.size(); ++e) {
    for (std::size_t r = example_start[e]; r < example_start[e + 1]; ++r) {
      if (std::any_of(rows[r].value, rows[r].value + rows[r].size, [](double value) { return std::isinf(value); })) {
        refuse("{}: a value is infinite", data.where(e));
      }
      data.add_line(labels.empty() ? "" : labels[r], r + 1);
    }
    data.end_example();
    longest = std::max(longest, example_start[e + 1] - example_start[e]);
  }
  data.grouped = longest > 1;
  data.rows = rows.for_runs_of(longest);
  data.require_sound_weights();
  return data;
}

void Dataset::require_sound_weights() const {
  if (weights.empty()) return;
  if (weights.size() != size()) refuse("there are {} weights for {} examples", weights.size(), size());
  for (std::size_t e = 0; e < size(); ++e) {
    if (!std::isfinite(weights[e]) || weights[e] < 0)
      refuse("{}: the weight {} is not a finite number from 0 up", where(e), weights[e]);
  }
  if (std::ranges::max(weights) == 0) refuse("{}: every example has the weight zero", where(0));
}

Subset Dataset::all() const {
  Subset examples(size());
  std::iota(examples.begin(), examples.end(), 0);
  return examples;
}

std::string Dataset::where(std::size_t example, std::size_t line) const {
  if (!is_file) {
    const std::size_t number = number_of(example);
    return line > 0 ? fmt::format("example {}, position {}", number, line) : fmt::format("example {}", number);
  }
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

void Dataset::count_gaps(std::size_t field, const std::string& name) {
  double gaps = 0;
  for (std::size_t line = 0; line < lines(); ++line) {
    const std::string_view cell = text[line * fields + field];
    if (cell.empty() || cell == "_") ++gaps;
  }
  if (gaps > 0) field_facts.gaps[name] = gaps / static_cast<double>(lines());
}

void Dataset::end_example() {
  if (lines() > example_start.back()) example_start.push_back(lines());
}

std::uint64_t content_hash_of(const Dataset& data) {
  std::uint64_t sum = 0;
  const auto add = [&](const auto& items) {
    sum = hash({reinterpret_cast<const char*>(items.data()), std::span(items).size_bytes()}, sum);
  };
  for (const Rows* rows : {&data.rows, &data.edge_rows}) {
    add(rows->ids());
    add(rows->values());
    for (std::size_t r = 0; r < rows->count(); ++r) add(std::span((*rows)[r].column, (*rows)[r].size));
  }
  for (const std::string_view label : data.labels) add(label);
  for (const std::string_view cell : data.text) add(cell);
  add(data.example_start);
  add(data.edges);
  add(data.weights);
  if (!data.line_weights.empty()) add(data.line_weights);
  return sum;
}

Dataset only(const Dataset& data, const Subset& examples) {
  Dataset kept{.source = data.source,
               .is_file = data.is_file,
               .is_table = data.is_table,
               .is_usually_scaled = data.is_usually_scaled,
               .holds_text = data.holds_text,
               .content_hash = data.content_hash,
               .kind = data.kind,
               .labelled = data.labelled,
               .unknown = data.unknown,
               .labels_are_codes = data.labels_are_codes,
               .feature_groups = data.feature_groups,
               .field_facts = data.field_facts,
               .grouped = data.grouped,
               .holds_records = data.holds_records,
               .names_documents = data.names_documents,
               .fields = data.fields,

               .implied_options = data.implied_options,
               .notes = data.notes,
               .attribute_names = data.attribute_names,
               .pool = data.pool};
  Subset lines;
  Subset edges;
  if (!data.edge_start.empty()) kept.edge_start = {0};
  for (const std::size_t e : examples) {
    for (std::size_t line = data.example_start[e]; line < data.example_start[e + 1]; ++line) {
      kept.line_numbers.push_back(data.line_numbers[line]);
      kept.labels.push_back(data.labels[line]);
      kept.targets.push_back(data.targets[line]);
      if (!data.line_weights.empty()) kept.line_weights.push_back(data.line_weights[line]);
      std::ranges::copy(std::span(data.text).subspan(line * data.fields, data.fields), std::back_inserter(kept.text));
      lines.push_back(line);
    }
    kept.end_example();
    kept.example_numbers.push_back(data.number_of(e));
    if (!data.example_names.empty()) kept.example_names.push_back(data.example_names[e]);
    if (!data.groups.empty()) kept.groups.push_back(data.groups[e]);
    if (!data.weights.empty()) kept.weights.push_back(data.weights[e]);
    if (data.edge_start.empty()) continue;
    for (std::size_t edge = data.edge_start[e]; edge < data.edge_start[e + 1]; ++edge) {
      kept.edges.push_back(data.edges[edge]);
      edges.push_back(edge);
    }
    kept.edge_start.push_back(kept.edges.size());
  }
  kept.rows = data.rows.only(lines);
  kept.edge_rows = data.edge_rows.only(edges);
  return kept;
}

Dataset single_lines(Dataset data) {
  const std::vector<double> weights = std::exchange(data.weights, {});
  for (std::size_t e = 0; e < weights.size(); ++e) data.weights.resize(data.example_start[e + 1], weights[e]);
  const std::vector<std::size_t> groups = std::exchange(data.groups, {});
  for (std::size_t e = 0; e < data.size(); ++e)
    data.groups.resize(data.example_start[e + 1], groups.empty() ? e : groups[e]);
  data.example_start.resize(data.lines() + 1);
  std::iota(data.example_start.begin(), data.example_start.end(), 0);
  data.grouped = false;
  data.example_names.clear();
  data.example_numbers.clear();
  data.edge_start.clear();
  data.edge_rows = {};
  return data;
}

}  // namespace ssvm
