#include "python/networks/score_tables.hpp"

#include <cmath>

#include "support/error.hpp"

namespace ssvm::python {
namespace {

/// Returns whether none of them is NaN or +∞.
bool add_scores(const double* from, std::size_t count, double* to) {
  double faults = 0;  // a sum, so that the loop is vectorised
  for (std::size_t i = 0; i < count; ++i) {
    to[i] += from[i];
    faults += from[i] < HUGE_VAL ? 0 : 1;
  }
  return faults == 0;
}

}  // namespace

void ScoreTables::load(const GivenExample& example, const TagScheme* scheme) {
  example_ = &example;
  scores_ = zeros(of_scores_);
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

/// Each output has one entry of each row. So a row whose entries are all huge, as under a mask, can be moved to 0,
/// where it does not round the other rows away.
void ScoreTables::load_unary() {
  constexpr double huge = 0x1p20;
  const Slice<double>& given = example_->tables.unary;
  offset_ = 0;
  for (std::size_t part = 0; const std::uint32_t position : example_->positions) {
    const std::span row(Scores(scores_).input.row(part++), example_->states);
    if (!add_scores(given.data + position * given.shape[1], row.size(), row.data()))
      refuse("example {}, position {}: a score is NaN or +inf", example_->number, position);
    if (std::abs(row[0]) < huge) continue;
    const double highest = std::ranges::max(row);
    if (std::abs(highest) < huge || highest == forbidden) continue;
    for (double& score : row) score -= highest;
    offset_ += highest;
  }
}

void ScoreTables::load_ends() {
  const auto add = [&](const Slice<double>& given, std::size_t part) {
    if (given && !add_scores(given.data, example_->states, Scores(scores_).input.row(part)))
      refuse("example {}: a start or end score is NaN or +inf", example_->number);
  };
  add(example_->tables.start, 0);
  add(example_->tables.end, example_->positions.size() - 1);
}

void ScoreTables::load_pairs() {
  const Slice<double>& given = example_->tables.pairs;
  if (!given || example_->edges.empty()) return;
  for (std::size_t table = 0; table < pair_tables(); ++table) {
    if (!add_scores(given_pairs(given, table), example_->states * example_->states, Scores(scores_).edge.row(table)))
      refuse("example {}: a score of a pair is NaN or +inf", example_->number);
  }
}

void ScoreTables::add_barriers(const TagScheme& scheme) {
  const Scores theta(scores_);
  const std::size_t states = example_->states;
  add_scores(scheme.barriers_after(scheme.boundary()), states, theta.input.row(0));
  for (std::size_t state = 0; state < states; ++state) {
    const double* const barriers = scheme.barriers_after(state);
    theta.input(example_->positions.size() - 1, state) += barriers[scheme.boundary()];
    for (std::size_t table = 0; table < pair_tables(); ++table)
      add_scores(barriers, states, theta.edge.row(table) + state * states);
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
