#pragma once

#include "data/dataset.hpp"
#include "readers/decimal_marks.hpp"

namespace ssvm {

/// Of the features of each of the schema's columns. They count from 1, in the training table's order, but those of
/// words and letters are hashes, in a range for each column.
std::vector<IdRange> ids_of_columns(const Schema& schema);

/// Turns cells into features, as the schema's columns say.
class TableFeatures {
 public:
  TableFeatures(const TextTable& table, const Schema& schema, Purpose purpose, DecimalMarks& marks);

  /// Adds the features of a cell that stands in the table's column `at`, and in the schema's `column`.
  void add(Cell cell, std::size_t at, std::size_t column, std::size_t line, std::vector<Feature>& row);
  /// Tells the data what its features are.
  void describe(Dataset& data) &&;

 private:
  struct Column {
    std::uint64_t first_id;
    std::size_t gaps = 0;
    std::map<double, std::size_t> by_value = {};  // the categories that are numbers, true or false
  };

  std::optional<double> value_of(Cell cell) const;
  void add_category(Cell cell, std::size_t at, std::size_t column, std::vector<Feature>& row);
  void add_counts(const std::string& text, std::size_t column, std::vector<Feature>& row);
  double quantity_in(Cell cell, std::size_t at, std::size_t place, std::size_t line);

  const TextTable& table_;
  const Schema& schema_;
  DecimalMarks& marks_;
  std::vector<Column> columns_;
  std::optional<FeatureNames> names_;  // in training, if any ids are hashes
};

}  // namespace ssvm
