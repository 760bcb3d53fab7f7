#include "python/networks/score_tables.hpp"

#include <cmath>

#include "support/error.hpp"

namespace ssvm::python {
namespace {

/// Adds the scores less a level. Returns whether none of them is NaN or +∞.
bool add_scores(std::span<const double> from, double* to, double level = 0) {
  double faults = 0;  // a sum, so that the loop is vectorised
  for (std::size_t i = 0; i < from.size(); ++i) {
    to[i] += from[i] - level;
    faults += from[i] < HUGE_VAL ? 0 : 1;
  }
  return faults == 0;
}

/// Each output takes one of these scores. So where even the highest is huge, as under a mask, it can be taken off them
/// all, and then does not round the other scores away. Otherwise this is 0.
double level_of(std::span<const double> scores) {
  constexpr double huge = 0x1p20;
  if (std::abs(scores[0]) < huge) return 0;
  const double highest = std::ranges::max(scores);
  return std::abs(highest) < huge || !std::isfinite(highest) ? 0 : highest;
}

}  // namespace

void ScoreTables::load(const GivenExample& example, const TagScheme* scheme) {
  example_ = &example;
  scores_ = zeros(of_scores_);
  offset_ = 0;
  load_unary();
  load_ends();
  load_pairs();
  if (scheme != nullptr) add_barriers(*scheme);
}

/// With room for vector code to read past the last row.
ssvm_scores ScoreTables::zeros(Buffers& buffers) const {
  const std::size_t stride = padded(example_->states);
  const std::size_t table_size = padded(example_->states * example_->states);
  return {
      {{zeros_in(buffers.unary, example_->positions.size() * stride + SSVM_LANES), stride},
       {zeros_in(buffers.pairs, pair_tables() * table_size + SSVM_LANES), example_->shares_pairs() ? 0 : table_size}}};
}

double* ScoreTables::given_pairs(const Slice<double>& pairs, std::size_t table) const {
  const std::size_t place = example_->shares_pairs() ? 0 : example_->pair_tables[table];
  return pairs.data + place * example_->states * example_->states;
}

bool ScoreTables::add_levelled(std::span<const double> from, double* to, std::size_t uses) {
  const double level = level_of(from);
  offset_ += static_cast<double>(uses) * level;
  return add_scores(from, to, level);
}

void ScoreTables::load_unary() {
  const Slice<double>& given = example_->tables.unary;
  for (std::size_t part = 0; const std::uint32_t position : example_->positions) {
    if (!add_levelled({given.data + position * given.shape[1], example_->states}, Scores(scores_).input.row(part++)))
      refuse("example {}, position {}: a score is NaN or +inf", example_->number, position);
  }
}

void ScoreTables::load_ends() {
  const auto add = [&](const Slice<double>& given, std::size_t part) {
    if (given && !add_levelled({given.data, example_->states}, Scores(scores_).input.row(part)))
      refuse("example {}: a start or end score is NaN or +inf", example_->number);
  };
  add(example_->tables.start, 0);
  add(example_->tables.end, example_->positions.size() - 1);
}

void ScoreTables::load_pairs() {
  const Slice<double>& given = example_->tables.pairs;
  if (!given || example_->edges.empty()) return;
  const std::size_t uses = example_->edges.size() / pair_tables();
  for (std::size_t table = 0; table < pair_tables(); ++table) {
    const std::span pairs(given_pairs(given, table), example_->states * example_->states);
    if (!add_levelled(pairs, Scores(scores_).edge.row(table), uses))
      refuse("example {}: a score of a pair is NaN or +inf", example_->number);
  }
}

void ScoreTables::add_barriers(const TagScheme& scheme) {
  const Scores theta(scores_);
  const std::size_t states = example_->states;
  add_scores({scheme.barriers_after(scheme.boundary()), states}, theta.input.row(0));
  for (std::size_t state = 0; state < states; ++state) {
    const double* const barriers = scheme.barriers_after(state);
    theta.input(example_->positions.size() - 1, state) += barriers[scheme.boundary()];
    for (std::size_t table = 0; table < pair_tables(); ++table)
      add_scores({barriers, states}, theta.edge.row(table) + state * states);
  }
}

const ssvm_scores& ScoreTables::zero_gradient() {
  gradient_ = zeros(of_gradient_);
  return gradient_;
}

void ScoreTables::write_rows(const Table& from, const Slice<double>& to) const {
  for (std::size_t part = 0; const std::uint32_t position : example_->positions)
    std::copy_n(from.row(part++), example_->states, to.data + position * to.shape[1]);
}

void ScoreTables::write_gradient(const GivenTables& to) const {
  const Scores gradient(gradient_);
  const std::size_t states = example_->states;
  write_rows(gradient.input, to.unary);
  if (to.start) std::copy_n(gradient.input.row(0), states, to.start.data);
  if (to.end) std::copy_n(gradient.input.row(example_->positions.size() - 1), states, to.end.data);
  if (!to.pairs || example_->edges.empty()) return;
  for (std::size_t table = 0; table < pair_tables(); ++table)
    std::copy_n(gradient.edge.row(table), states * states, given_pairs(to.pairs, table));
}

}  // namespace ssvm::python
