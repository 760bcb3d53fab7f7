#include "search/likelihood.hpp"

#include <utility>

#include "support/error.hpp"

namespace ssvm {
namespace {

void add_terms(std::span<const ssvm_term> terms, double factor, const ssvm_scores& tables) {
  for (const ssvm_term& term : terms)
    Table(tables.block[term.block])(term.row, term.column) += factor * term.coefficient;
}

void add_table(const Table& from, std::size_t rows, std::size_t columns, double factor, const Table& to) {
  for (std::size_t r = 0; r < rows; ++r) {
    for (std::size_t c = 0; c < columns; ++c) to(r, c) += factor * from(r, c);
  }
}

std::size_t pair_tables_of(const ssvm_query& query) {
  const std::size_t edges = query.task.shape.edge_count;
  return query.potentials.edge_step == 0 ? std::min<std::size_t>(edges, 1) : edges;
}

}  // namespace

bool has_expectations(const Instance& features, const Examples& examples) {
  if (!features.outputs().is_factor_graph() || features.has(SSVM_PREDICTS_SCORES)) return false;
  const auto has_one_part = [&](std::size_t e) { return examples[e].shape.parts <= 1; };
  return features.features().expected_terms != nullptr || !features.fills_potentials() ||
         std::ranges::all_of(examples.data().all(), has_one_part);
}

void Likelihood::load(std::size_t example, const ssvm_scores& scores) try {
  example_.load(example, scores);
  example_.problem().cancellation.check();
  ssvm_query query = example_.query();
  query.task.truth = nullptr;
  const Shape& shape = query.task.shape;
  const std::size_t table_size = shape.states * shape.states;
  marginals_ = {{zeros_in(buffers_.unary, shape.parts * shape.states), shape.states},
                zeros_in(buffers_.pairs, pair_tables_of(query) * table_size),
                shape.states,
                query.potentials.edge_step == 0 ? 0 : table_size};
  const Instance& oracle = example_.problem().oracle;
  log_partition_ = NAN;
  oracle.call(oracle.oracle().marginals, &query, &marginals_, &log_partition_);
  if (!std::isfinite(log_partition_)) throw std::overflow_error("the scores overflowed or are NaN");
} catch (const PluginError& error) {
  fail("{} (at {})", error.what(), example_.where());
}

void Likelihood::list_marginals() {
  const Potentials p = marginals();
  const auto states = static_cast<std::int32_t>(p.states);
  listed_.clear();
  for (std::uint32_t part = 0; part < p.parts; ++part) {
    for (std::int32_t a = 0; a < states; ++a) listed_.push_back({0, part, a, 0, p.unary(part, a)});
  }
  for (std::uint32_t e = 0; e < pair_tables_of(example_.query()); ++e) {
    for (std::int32_t a = 0; a < states; ++a) {
      for (std::int32_t b = 0; b < states; ++b) listed_.push_back({1, e, a, b, p.pair(e, a, b)});
    }
  }
}

void Likelihood::add_gradient(double factor, const ssvm_scores& tables) {
  const Instance& features = example_.problem().features;
  const Potentials p = marginals();
  add_terms(example_.terms(p.truth), -factor, tables);
  if (features.features().expected_terms != nullptr) {
    list_marginals();
    add_terms(example_.expected_terms(listed_), factor, tables);
  } else if (features.fills_potentials()) {
    // There is one part, so each state is a whole output.
    for (std::int32_t state = 0; std::cmp_less(state, p.states); ++state)
      add_terms(example_.terms({&state, 1}), factor * p.unary(0, state), tables);
  } else {
    // The score tables are the potentials.
    const Scores theta(tables);
    add_table(p.unary, p.parts, p.states, factor, theta.input);
    for (std::size_t e = 0; e < pair_tables_of(example_.query()); ++e) {
      const Table pairs = features.layout().edge.columns > 0 ? Table({theta.edge.row(e), p.states}) : theta.constant;
      add_table(p.pairs(e), p.states, p.states, factor, pairs);
    }
  }
}

}  // namespace ssvm
