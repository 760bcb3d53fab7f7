#include "learners/qp/decomposition.hpp"

#include <algorithm>
#include <utility>

#include "learners/qp/pair_steps.hpp"
#include "learners/referee.hpp"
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
  parallel_ranges(f.size(), grain, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) space_.gather(w, examples_[i], {&score_entry, 1}, &f[i]);
  });
  const double half_norm = job_.objective.regulariser.value(space_, w);
  require_finite(half_norm);
  return {variables, f, half_norm};
}

void Decomposition::sum_up_w() {
  std::ranges::fill(w, 0);
  for (std::size_t i = 0; i < f.size(); ++i) space_.scatter(w, examples_[i], {&score_entry, 1}, &variables[i].beta);
  space_.flush(w);
}

/// The worst violators in each direction, then the last pass's newcomers. Without those it zigzags, and takes four
/// times the passes.
Subset Decomposition::choose_working_set() {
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

Matrix Decomposition::values_among(const Subset& examples) const {
  if (const KernelBlock* const block = space_.kernel_block()) return block->values_among(examples);
  const ExampleRows& rows = job_.problem.examples.inputs().input;
  const std::vector<RowView> views = views_of(rows, examples);
  return KernelBasis({}, views, rows.width()).values(views);
}

void Decomposition::improve() {
  const Subset chosen = choose_working_set();
  Subset examples;
  std::vector<Variable> moved;
  std::vector<double> scores;
  for (const std::size_t i : chosen) {
    examples.push_back(examples_[i]);
    moved.push_back(variables[i]);
    scores.push_back(f[i]);
  }
  Matrix values = values_among(examples);
  std::vector<double> diagonal(chosen.size());
  for (std::size_t k = 0; k < chosen.size(); ++k) diagonal[k] = values(k, k);
  std::ranges::for_each(diagonal, require_finite);
  KernelRows kernel(std::move(diagonal), values.columns,
                    [&](std::size_t k, double* row) { std::copy_n(&values(k, 0), values.columns, row); });
  take_pair_steps(moved, scores, kernel);
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    const double change = moved[k].beta - variables[chosen[k]].beta;
    variables[chosen[k]] = moved[k];
    space_.scatter(w, examples[k], {&score_entry, 1}, &change);
  }
  space_.flush(w);
}

}  // namespace ssvm
