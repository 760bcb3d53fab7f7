#pragma once

#include "host/state_outputs.hpp"

namespace ssvm {

/// Outputs of states for one example whose truth is only partly seen: several states may show as one label, and some
/// labels may be unknown. It wraps each call on the loss, which sees labels alone and takes the unknown ones as right.
class HiddenStates final : public StateOutputs {
 public:
  using StateOutputs::StateOutputs;

  /// `seen` is the example with the labels as they were given, and must outlive the calls that follow.
  void select(const ssvm_case& seen, std::size_t states_per_label);

  std::size_t mistakes(const ssvm_case& task, ConstOutput y) const override;
  double loss(const Instance& loss, const ssvm_case& task, ConstOutput y) const override;
  ssvm_table loss_table(const Instance& loss, const ssvm_case& task, unsigned form, Vector& buffer) const override;

 private:
  /// The example as a loss sees it beside y. It leaves y's labels in labels_.
  ssvm_case visible_case(ConstOutput y) const;

  const ssvm_case* seen_ = nullptr;
  std::size_t states_per_label_ = 1;
  mutable States labels_, true_labels_;
  mutable Vector costs_of_labels_;
};

}  // namespace ssvm
