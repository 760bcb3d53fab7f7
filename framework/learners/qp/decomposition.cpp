#include "learners/qp/decomposition.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "learners/qp/pair_steps.hpp"
#include "learners/referee.hpp"
#include "scoring/kernels/gram_block.hpp"
#include "scoring/kernels/kernel_block.hpp"
#include "support/parallel.hpp"

namespace ssvm {

Decomposition::Decomposition(const Job& job, Space& space, Subset examples, std::vector<Variable> its_variables)
    : variables(std::move(its_variables)),
      w(space.zero()),
      f(variables.size()),
      job_(job),
      space_(space),
      examples_(std::move(examples)) {}

HingeObjectives Decomposition::measure() {
  constexpr std::size_t grain = 2048;
  if (const GramBlock* const block = space_.gram_block()) {
    std::ranges::copy(block->scores_in(w.data()), f.begin());
  } else {
    parallel_ranges(f.size(), grain, [&](std::size_t begin, std::size_t end) {
      for (std::size_t i = begin; i < end; ++i) space_.gather(w, examples_[i], {&score_entry, 1}, &f[i]);
    });
  }
  const double half_norm = job_.objective.regulariser.value(space_, w);
  require_finite(half_norm);
  return {variables, f, half_norm};
}

void Decomposition::rescore() {
  const KernelBlock* const block = space_.kernel_block();
  if (block == nullptr) return sum_up_w();
  for (std::size_t i = 0; i < f.size(); ++i) copy_coefficient(i);
  block->rescore_all(w.data());
}

void Decomposition::sum_up_w() {
  std::ranges::fill(w, 0);
  for (std::size_t i = 0; i < f.size(); ++i) {
    if (variables[i].beta != 0) space_.scatter(w, examples_[i], {&score_entry, 1}, &variables[i].beta);
  }
  space_.flush(w);
}

/// The worst violators in each direction, then the last pass's newcomers. Without those it zigzags, and takes four
/// times the passes.
Subset Decomposition::worst_violators() {
  Subset chosen;
  std::vector<bool> is_chosen(f.size());
  const auto choose = [&](std::size_t i) {
    if (chosen.size() == working_set_size || is_chosen[i]) return;
    is_chosen[i] = true;
    chosen.push_back(i);
  };
  const std::size_t each_way = f.size() <= working_set_size ? f.size() : working_set_size / 4;
  std::vector<std::pair<double, std::size_t>> ranking(f.size());
  for (const bool upward : {true, false}) {
    for (std::size_t i = 0; i < f.size(); ++i) {
      ranking[i] = {upward ? -variables[i].slope_up(f[i]) : variables[i].slope_down(f[i]), i};
    }
    std::ranges::partial_sort(ranking, ranking.begin() + static_cast<std::ptrdiff_t>(each_way));
    for (const auto& entry : std::span(ranking).first(each_way)) choose(entry.second);
  }
  for (const std::size_t i : last_chosen_) choose(i);
  last_chosen_ = chosen;
  return chosen;
}

/// The variables that are in some pair which violates optimality. The others are likely to stay at their bounds.
Subset Decomposition::all_violators() const {
  double highest = -HUGE_VAL;
  double lowest = HUGE_VAL;
  for (std::size_t i = 0; i < f.size(); ++i) {
    highest = std::max(highest, variables[i].slope_up(f[i]));
    lowest = std::min(lowest, variables[i].slope_down(f[i]));
  }
  Subset chosen(f.size());
  std::size_t count = 0;
  for (std::size_t i = 0; i < f.size(); ++i) {
    chosen[count] = i;
    const double violation = std::max(variables[i].slope_up(f[i]) - lowest, highest - variables[i].slope_down(f[i]));
    count += static_cast<std::size_t>(violation >= 0);
  }
  chosen.resize(count);
  return chosen;
}

Matrix Decomposition::values_among(const Subset& examples) const {
  if (const KernelBlock* const block = space_.kernel_block()) return block->values_among(examples);
  const ExampleRows& rows = job_.problem.examples.inputs().input;
  const std::vector<RowView> views = views_of(rows, examples);
  return KernelBasis({}, views, rows.width()).values(views);
}

void Decomposition::copy_coefficient(std::size_t i) {
  if (space_.gram_block() != nullptr) GramBlock::coefficient(w.data(), examples_[i]) = variables[i].beta;
  if (const KernelBlock* const block = space_.kernel_block())
    block->coefficient(w.data(), examples_[i], score_entry) = variables[i].beta;
}

void Decomposition::improve() {
  if (const GramBlock* const block = space_.gram_block()) {
    const Subset chosen = all_violators();
    // A copy of part of the matrix pays only if it is much smaller.
    if (3 * chosen.size() > 2 * f.size()) return improve_on(examples_, block->kernel());
    KernelRows part = block->kernel().among(chosen);
    return improve_on(chosen, part);
  }
  const Subset chosen = worst_violators();
  Matrix values = values_among(chosen_from(examples_, chosen));
  std::vector<double> diagonal(chosen.size());
  for (std::size_t k = 0; k < chosen.size(); ++k) diagonal[k] = values(k, k);
  KernelRows kernel(std::move(diagonal), values.columns,
                    [&](std::size_t k, double* row) { std::copy_n(&values(k, 0), values.columns, row); });
  improve_on(chosen, kernel);
}

void Decomposition::improve_on(const Subset& chosen, KernelRows& kernel) {
  std::ranges::for_each(kernel.diagonal(), require_finite);
  std::vector<Variable> moved = chosen_from(variables, chosen);
  take_pair_steps(moved, chosen_from(f, chosen), kernel);
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    const double change = moved[k].beta - std::exchange(variables[chosen[k]].beta, moved[k].beta);
    if (change != 0) space_.scatter(w, examples_[chosen[k]], {&score_entry, 1}, &change);
  }
  space_.flush(w);
  // A sum of changes may miss 0 by a rounding error, and would leave a needless support vector.
  for (const std::size_t i : chosen) copy_coefficient(i);
}

}  // namespace ssvm
