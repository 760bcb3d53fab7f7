#pragma once

#include <memory>

#include "data/inputs.hpp"
#include "host/instance.hpp"

namespace ssvm {

/// A data set as one features plugin sees it: its rows, and each example's shape and truth.
class Examples {
 public:
  /// Without an encoding, the data set is the training set, and its own features are the columns.
  Examples(const Instance& features, std::shared_ptr<const Dataset> data, const Encoding* encoding = nullptr);
  /// The same examples on another scale.
  Examples(const Examples& unscaled, const Scaling& scaling);
  Examples(const Examples&) = delete;
  Examples& operator=(const Examples&) = delete;

  const Dataset& data() const { return *data_; }
  const Inputs& inputs() const { return inputs_; }
  std::size_t size() const { return cases_.size(); }
  const ssvm_case& operator[](std::size_t example) const { return cases_[example]; }
  /// Those of `examples` that have an output to learn, and some weight.
  Subset trainable(const Subset& examples) const;

  /// Features that the encoding does not know, which add no weight.
  std::size_t unseen_features() const { return unseen_features_; }

 private:
  void describe_output(const Instance& features, std::size_t example);
  void link();

  std::shared_ptr<const Dataset> data_;
  Inputs inputs_;
  std::vector<Example> views_;
  std::vector<ssvm_case> cases_;
  std::vector<std::int32_t> truths_;
  std::size_t unseen_features_ = 0;
};

/// Puts an output's items in order. False if one is there twice.
bool sort_items(Output y);

/// The examples of a data set, with the given rows.
std::vector<Example> views_of(const Dataset& data, const ExampleRows& rows);

}  // namespace ssvm
