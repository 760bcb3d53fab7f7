#include "host/state_outputs.hpp"

#include <cassert>
#include <cmath>
#include <utility>

#include "host/matching.hpp"
#include "scoring/simd.hpp"
#include "support/error.hpp"

namespace ssvm {
namespace {

/// The rows and columns of a loss's table.
std::pair<std::size_t, std::size_t> size_of_table(unsigned form, const Case& task) {
  if (form == SSVM_PER_PART) return {task.parts, task.states};
  if (form == SSVM_BY_MISTAKES) return {1, task.parts + 1};
  const std::size_t positives = std::ranges::count(task.truth, 1);
  return {task.parts - positives + 1, positives + 1};
}

}  // namespace

Restriction StateOutputs::telling_apart(ConstOutput left, ConstOutput right, ConstOutput truth) const {
  const auto part = static_cast<std::size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
  assert(part < left.size());
  return {part, right[part] == truth[part] ? right[part] : left[part], true};
}

bool StateOutputs::scores_are_potentials(const Layout& layout, const Case& task) const {
  if (task.parts > task.example.rows.count || task.states != layout.input.columns) return false;
  if (task.edge_count == 0) return true;
  if (layout.edge.columns == 0) return std::min(layout.constant.rows, layout.constant.columns) >= task.states;
  return layout.edge.columns == task.states * task.states && task.edge_count <= task.example.edge_count;
}

ssvm_potentials StateOutputs::potentials(const Instance& features, const ssvm_query& query,
                                         PotentialBuffers& buffers) const {
  const Shape& shape = query.task.shape;
  if (!features.fills_potentials()) {
    const auto& [input, edge, constant] = query.scores.block;
    if (features.layout().edge.columns > 0) return {input, edge.data, shape.states, edge.stride};
    return {input, constant.data, constant.stride, 0};
  }
  const std::size_t stride = padded(shape.states);
  ssvm_potentials phi{{zeros_in(buffers.unary, shape.parts * stride), stride}, nullptr, stride, 0};
  std::size_t pair_count = shape.states * stride;
  if (!features.has(SSVM_SHARED_PAIRS)) {
    phi.pair_stride = shape.states;
    phi.edge_step = shape.states * shape.states;
    pair_count = shape.edge_count * phi.edge_step;
  }
  phi.pairs = zeros_in(buffers.pairs, pair_count + SSVM_LANES);
  if (shape.parts > 0) features.call(features.features().potentials, &query.task, &query.scores, &phi);
  return phi;
}

double StateOutputs::largest_beside_unary(const Layout& layout, const ssvm_query& query) const {
  const Potentials phi(query.task, query.potentials);
  const bool is_shared = query.potentials.edge_step == 0;
  const std::size_t tables = is_shared ? std::min<std::size_t>(phi.edge_count, 1) : phi.edge_count;
  double largest = 0;
  if (!is_factor_graph_)
    largest = simd::sizes(Scores(query.scores).constant, layout.constant.rows, layout.constant.columns).most;
  for (std::size_t e = 0; e < tables; ++e)
    largest = std::max(largest, simd::sizes(phi.pairs(e), phi.states, phi.states).most);
  return largest;
}

std::size_t StateOutputs::mistakes(const ssvm_case& task, ConstOutput y) const { return Case(task).mistakes(y); }

double StateOutputs::loss(const Instance& loss, const ssvm_case& task, ConstOutput y) const {
  return loss_by_value(loss, task, y);
}

ssvm_table StateOutputs::loss_table(const Instance& loss, const ssvm_case& task, unsigned form, Vector& buffer) const {
  const ssvm_loss& functions = loss.loss();
  const auto [rows, columns] = size_of_table(form, task);
  const ssvm_table table{room_for(buffer, rows * padded(columns)), padded(columns)};
  if (form == SSVM_BY_MISTAKES) {
    loss.call(functions.by_mistakes, &task, table.data);
  } else if (form == SSVM_BY_CONFUSION) {
    loss.call(functions.by_confusion, &task, table);
  } else if (functions.per_part != nullptr) {
    loss.call(functions.per_part, &task, table);
  } else {
    // With one part, any loss is a cost for each state.
    for (std::int32_t state = 0; std::cmp_less(state, columns); ++state)
      loss.call(functions.value, &task, &state, &table.data[state]);
  }
  const double least = functions.is_signed != 0 ? -HUGE_VAL : 0;
  bool is_valid = true;
  for (std::size_t r = 0; r < rows; ++r) {
    for (const double value : std::span(Table(table).row(r), columns)) is_valid &= value >= least && value < HUGE_VAL;
  }
  if (!is_valid) loss.blame(fmt::format("its table {} holds NaN, infinity or a negative loss", describe_forms(form)));
  return table;
}

double StateOutputs::look_up_loss(const ssvm_case& task, unsigned form, const Table& table, ConstOutput y) const {
  if (form == SSVM_BY_MISTAKES) return table(0, mistakes(task, y));
  if (form == SSVM_BY_CONFUSION) {
    std::size_t false_positives = 0;
    for (std::size_t part = 0; part < y.size(); ++part) false_positives += y[part] > task.truth[part] ? 1 : 0;
    return table(false_positives, mistakes(task, y) - false_positives);
  }
  double sum = 0;
  for (std::size_t part = 0; part < y.size(); ++part) sum += table(part, y[part]);
  return sum;
}

}  // namespace ssvm
