#include "host/hidden_states.hpp"

namespace ssvm {

void HiddenStates::select(const ssvm_case& seen, std::size_t states_per_label) {
  seen_ = &seen;
  states_per_label_ = states_per_label;
}

ssvm_case HiddenStates::visible_case(ConstOutput y) const {
  labels_.resize(y.size());
  true_labels_.resize(y.size());
  for (std::size_t part = 0; part < y.size(); ++part) {
    labels_[part] = y[part] / static_cast<std::int32_t>(states_per_label_);
    true_labels_[part] = seen_->truth[part] == SSVM_UNKNOWN ? labels_[part] : seen_->truth[part];
  }
  ssvm_case visible = *seen_;
  visible.shape.states /= states_per_label_;
  visible.truth = true_labels_.data();
  return visible;
}

std::size_t HiddenStates::mistakes(const ssvm_case& /*task*/, ConstOutput y) const {
  const ssvm_case visible = visible_case(y);
  return StateOutputs::mistakes(visible, labels_);
}

double HiddenStates::loss(const Instance& loss, const ssvm_case& /*task*/, ConstOutput y) const {
  const ssvm_case visible = visible_case(y);
  return StateOutputs::loss(loss, visible, labels_);
}

ssvm_table HiddenStates::loss_table(const Instance& loss, const ssvm_case& task, unsigned form, Vector& buffer) const {
  const ssvm_case visible = visible_case(Case(task).truth);
  if (form != SSVM_PER_PART) return StateOutputs::loss_table(loss, visible, form, buffer);

  // Each state costs what its label does, and nothing where the true label is unknown.
  const Table by_label = StateOutputs::loss_table(loss, visible, form, costs_of_labels_);
  const std::size_t stride = padded(task.shape.states);
  const Table costs(ssvm_table{zeros_in(buffer, task.shape.parts * stride), stride});
  for (std::size_t part = 0; part < task.shape.parts; ++part) {
    if (seen_->truth[part] == SSVM_UNKNOWN) continue;
    for (std::size_t label = 0; label < visible.shape.states; ++label)
      std::fill_n(&costs(part, label * states_per_label_), states_per_label_, by_label(part, label));
  }
  return costs;
}

}  // namespace ssvm
