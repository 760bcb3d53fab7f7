#include "host/item_outputs.hpp"

#include <cassert>
#include <cmath>

#include "host/instance.hpp"
#include "scoring/simd.hpp"

namespace ssvm {
namespace {

States in_only_one(ConstOutput left, ConstOutput right) {
  States items;
  std::ranges::set_symmetric_difference(output_of(left.data(), left.size()), output_of(right.data(), right.size()),
                                        std::back_inserter(items));
  return items;
}

ssvm_table costs_of_items(const Instance& loss, const ssvm_case& task, Vector& buffer) {
  const std::size_t items = task.shape.states;
  const std::span costs(room_for(buffer, padded(items)), items);
  loss.call(loss.loss().per_item, &task, costs.data());
  // Most items are false, so all are counted as such first, and the true ones are then put right.
  const auto is_cost = [](double cost) { return cost >= 0 && cost < HUGE_VAL; };
  std::ptrdiff_t valid = std::ranges::count_if(costs, is_cost);
  for (const std::int32_t item : Case(task).truth) {
    if (is_cost(costs[item])) --valid;
    if (is_cost(-costs[item])) ++valid;
  }
  if (valid != std::ssize(costs))
    loss.blame("its costs per item must be finite, at most 0 for true items and at least 0 for others");
  return {costs.data(), padded(items)};
}

/// It has a row for each number of extra items, and a column for each number of missed ones.
ssvm_table losses_by_counts(const Instance& loss, const Case& task, Vector& buffer) {
  const std::size_t stride = padded(task.truth.size() + 1);
  const Table table(ssvm_table{room_for(buffer, (task.parts + 1) * stride), stride});
  for (std::size_t extra = 0; extra <= task.parts; ++extra) {
    for (std::size_t missed = 0; missed <= task.truth.size(); ++missed)
      table(extra, missed) = loss_by_counts(loss, task.truth.size(), {extra, missed});
  }
  return table;
}

}  // namespace

double loss_by_counts(const Instance& loss, std::size_t true_items, Counts counts) {
  double value = NAN;
  loss.call(loss.loss().by_counts, true_items, counts.extra, counts.missed, &value);
  return checked_loss(loss, value);
}

Counts count_errors(const Case& task, ConstOutput y) {
  const ConstOutput items = output_of(y.data(), y.size());
  const auto is_true = [&](std::int32_t item) {
    return item != SSVM_UNSEEN && std::ranges::binary_search(task.truth, item);
  };
  const std::size_t right = std::ranges::count_if(items, is_true);
  return {items.size() - right, task.truth.size() - right};
}

bool ItemOutputs::normalize(Output y) const {
  const Output items(y.begin(), std::ranges::find(y, SSVM_NO_ITEM));
  std::ranges::fill(y.subspan(items.size()), SSVM_NO_ITEM);
  std::ranges::sort(items);
  const auto is_repeat = [](std::int32_t a, std::int32_t b) { return a == b && a != SSVM_UNSEEN; };
  return std::ranges::adjacent_find(items, is_repeat) == items.end();
}

Restriction ItemOutputs::telling_apart(ConstOutput left, ConstOutput right, ConstOutput truth) const {
  const States items = in_only_one(left, right);
  assert(!items.empty());
  const auto true_item = std::ranges::find_first_of(items, truth);
  return {Restriction::any_part, true_item != items.end() ? *true_item : items.front(), true};
}

bool ItemOutputs::scores_are_potentials(const Layout& layout, const Case& task) const {
  return task.states <= task.example.rows.count * layout.input.columns;
}

ssvm_potentials ItemOutputs::potentials(const Instance& features, const ssvm_query& query,
                                        PotentialBuffers& buffers) const {
  const std::size_t items = query.task.shape.states;
  const ssvm_potentials phi{{zeros_in(buffers.unary, padded(items)), padded(items)}, nullptr, 0, 0};
  if (features.fills_potentials()) {
    if (query.task.shape.parts > 0) features.call(features.features().potentials, &query.task, &query.scores, &phi);
    return phi;
  }
  const std::size_t columns = features.layout().input.columns;
  const Table theta(query.scores.block[SSVM_INPUT]);
  for (std::size_t first = 0; first < items; first += columns)
    std::copy_n(theta.row(first / columns), std::min(columns, items - first), &phi.unary.data[first]);
  return phi;
}

double ItemOutputs::largest_beside_unary(const Layout& layout, const ssvm_query& query) const {
  const Scores theta(query.scores);
  return std::max(simd::sizes(theta.input, query.task.example->rows.count, layout.input.columns).most,
                  simd::sizes(theta.constant, layout.constant.rows, layout.constant.columns).most);
}

std::size_t ItemOutputs::mistakes(const ssvm_case& task, ConstOutput y) const {
  const auto [extra, missed] = count_errors(task, y);
  return extra + missed;
}

double ItemOutputs::loss(const Instance& loss, const ssvm_case& task, ConstOutput y) const {
  if (loss.loss().by_counts != nullptr) return loss_by_counts(loss, Case(task).truth.size(), count_errors(task, y));
  return loss_by_value(loss, task, y);
}

ssvm_table ItemOutputs::loss_table(const Instance& loss, const ssvm_case& task, unsigned form, Vector& buffer) const {
  return form == SSVM_BY_COUNTS ? losses_by_counts(loss, task, buffer) : costs_of_items(loss, task, buffer);
}

double ItemOutputs::look_up_loss(const ssvm_case& task, unsigned form, const Table& table, ConstOutput y) const {
  if (form == SSVM_BY_COUNTS) {
    const auto [extra, missed] = count_errors(task, y);
    return table(extra, missed);
  }
  double sum = 0;
  for (const std::int32_t item : in_only_one(y, Case(task).truth)) sum += std::abs(table(0, item));
  return sum;
}

}  // namespace ssvm
