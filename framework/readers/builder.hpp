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
  };

  /// `example_noun` is what the format calls an example's name.
  DatasetBuilder(const std::string& source, std::string example_noun)
      : data{.source = source}, example_noun_(std::move(example_noun)) {}

  /// The line's row goes to `rows`.
  void add(const Line& line);
  Dataset finish() &&;

  Dataset data;
  RowCollector rows;

 private:
  void start_example(const Line& line);

  std::string example_noun_;
  std::unordered_map<std::string, std::size_t> first_line_of_;
};

}  // namespace ssvm
