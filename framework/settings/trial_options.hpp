#pragma once

#include "model/mismatch.hpp"
#include "model/options.hpp"

namespace ssvm {

/// Where the examples come from.
struct DataOptions {
  auto operator<=>(const DataOptions&) const = default;

  std::optional<std::string> train, validation, test, train_edges, validation_edges, test_edges;
  std::string format = "auto";
  std::string encoding = "utf-8";
  std::optional<std::string> label, unknown, header, decimal, example, weight, group, ignore, categorical, keep,
      feature_template;
  std::optional<std::string> alphabet;
  std::optional<std::string> labels;
  std::optional<std::string> words, letters, text;
  std::optional<std::string> numeric;
  std::optional<std::string> vectors;
  std::optional<std::string> label_names;
  std::optional<std::string> first_index;
  std::optional<std::size_t> letters_length, limit, max_length;
  std::optional<double> fraction;
  bool has_relations = false;  // as in Schema

  std::optional<std::string> generator;
  std::size_t examples = 200;
  std::size_t test_examples = 1000;
};

enum class GridSearch : std::uint8_t { whole, halving };

/// All that the host's keys can say about one trial.
struct TrialOptions : FitOptions, DataOptions {
  enum class IfMissing : std::uint8_t { stop, skip };

  std::optional<std::string> name;
  IfMissing if_missing = IfMissing::stop;
  IfMismatch if_mismatch = IfMismatch::stop;

  GridSearch search = GridSearch::whole;
  std::size_t outer_folds = 0;
};

}  // namespace ssvm
