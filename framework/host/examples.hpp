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

  /// How many states show as one label.
  std::size_t hidden_states(std::size_t example) const {
    return visible_labels_ > 0 ? cases_[example].shape.states / visible_labels_ : 1;
  }
  /// The parts whose label is not SSVM_UNKNOWN.
  std::size_t known_parts(std::size_t example) const;
  /// Whether it has a truth that several outputs agree with.
  bool is_latent(std::size_t example) const {
    return is_latent() && (hidden_states(example) > 1 || known_parts(example) < cases_[example].shape.parts);
  }
  bool is_latent() const { return data_->labelled && (visible_labels_ > 0 || has_unknown_labels_); }
  bool lacks_known_labels() const;
  /// States that agree with such a truth, though they need not form an output.
  void stand_in(std::size_t example, std::vector<std::int32_t>& states) const;

  /// Features that training surely never saw, which add no weight.
  std::size_t unseen_features() const { return unseen_features_; }

 private:
  void describe_output(const Instance& features, std::size_t example);
  void link();

  std::shared_ptr<const Dataset> data_;
  Inputs inputs_;
  std::vector<const char*> labels_;  // as labels_for() gives them
  std::vector<Example> views_;
  std::vector<ssvm_case> cases_;
  std::vector<std::int32_t> truths_;
  std::size_t unseen_features_ = 0;
  std::size_t visible_labels_ = 0;  // if states are hidden
  bool is_opaque_ = false;          // outputs then have no shape that the host knows
  bool has_unknown_labels_ = false;
};

/// The examples of a data set, with the given rows, and with the given labels unless those are empty.
std::vector<Example> views_of(const Dataset& data, const ExampleRows& rows, std::span<const char* const> labels = {});

}  // namespace ssvm
