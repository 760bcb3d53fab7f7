#pragma once

#include <optional>
#include <unordered_map>

#include "data/dataset.hpp"

namespace ssvm {

/// Joins lines into examples, for the formats in which each line names its own.
class DatasetBuilder {
 public:
  struct Line {
    std::size_t number;
    std::string_view label;
    std::string_view example = {};  // empty: the line is an example by itself
    std::optional<double> weight = {};
    std::string_view group = {};
  };

  /// `example_noun` is what the format calls an example's name. Where each line is an example, that names its group.
  DatasetBuilder(const std::string& source, std::string example_noun, bool has_single_lines = false)
      : data{.source = source}, example_noun_(std::move(example_noun)), has_single_lines_(has_single_lines) {}

  /// The line's row goes to `rows`.
  void add(Line line);
  Dataset finish() &&;

  Dataset data;
  RowCollector rows;

 private:
  void start_example(const Line& line);
  std::size_t number_of(std::string_view group);

  std::string example_noun_;
  bool has_single_lines_;
  bool has_names_ = false;
  std::unordered_map<std::string, std::size_t> first_line_of_, group_numbers_;
};

}  // namespace ssvm
