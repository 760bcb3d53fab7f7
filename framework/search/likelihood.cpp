#include "search/likelihood.hpp"

#include <utility>

#include "scoring/score_errors.hpp"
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

void Likelihood::load(std::size_t example, const ssvm_scores& scores) {
  example_.load(example, scores);
  unary_ = example_.query().potentials.unary;
  marginalise();
}

void Likelihood::load_relative_to_truth(std::size_t example, const ssvm_scores& scores) {
  example_.load(example, scores);
  const Potentials phi(example_.query().task, example_.query().potentials);
  const ConstOutput truth = Case(example_.seen()).truth;
  true_pairs_.assign(phi.parts, 0);
  for (std::size_t e = 0; e < phi.edge_count; ++e) {
    const auto [from, to] = phi.edge(e);
    if (truth[from] != SSVM_UNKNOWN && truth[to] != SSVM_UNKNOWN)
      true_pairs_[to] += phi.pair(e, truth[from], truth[to]);
  }
  unary_ = {room_for(relative_unary_, phi.parts * phi.unary.stride), phi.unary.stride};
  size_of_truth_ = 0;
  for (std::size_t part = 0; part < phi.parts; ++part) {
    const double own = truth[part] != SSVM_UNKNOWN ? phi.unary(part, truth[part]) : 0;
    const auto relative = [own, pairs = true_pairs_[part]](double potential) { return potential - own - pairs; };
    std::transform(phi.unary.row(part), phi.unary.row(part) + phi.states, unary().row(part), relative);
    size_of_truth_ += std::abs(own);
  }
}

void Likelihood::add_loss() {
  const Case task = example_.task();
  const Table losses(example_.loss_table(SSVM_PER_PART));
  add_table(losses, task.parts, task.states, 1, unary());
  for (std::size_t part = 0; part < task.parts; ++part)
    size_of_truth_ += std::ranges::max(std::span(losses.row(part), task.states));
}

void Likelihood::condition_on(std::size_t part) {
  const Case seen(example_.seen());
  const double kept = unary()(part, seen.truth[part]);
  std::fill_n(unary().row(part), seen.states, forbidden);
  unary()(part, seen.truth[part]) = kept;
}

double Likelihood::rounding() const {
  const Case task = example_.task();
  const double of_parts = 2 * error_growth(task.states) * static_cast<double>(task.parts) + size_of_truth_;
  const double of_edges =
      task.edge_count > 0 ? 2 * static_cast<double>(task.edge_count) * example_.largest_beside_unary() : 0;
  return epsilon * (of_parts + of_edges + error_growth(task.parts) * std::abs(log_partition_));
}

double Likelihood::marginalise() try {
  example_.problem().cancellation.check();
  ssvm_query query = example_.query();
  query.task.truth = nullptr;
  query.potentials.unary = unary_;
  const Shape& shape = query.task.shape;
  const std::size_t table_size = shape.states * shape.states;
  marginals_ = {{zeros_in(buffers_.unary, shape.parts * shape.states), shape.states},
                zeros_in(buffers_.pairs, pair_tables_of(query) * table_size),
                shape.states,
                query.potentials.edge_step == 0 ? 0 : table_size};
  const Instance& oracle = example_.problem().oracle;
  log_partition_ = NAN;
  oracle.call(oracle.oracle().marginals, &query, &marginals_, &log_partition_);
  if (log_partition_ == forbidden && example_.is_latent())
    refuse("{}: no output agrees with these labels", example_.where());
  if (!std::isfinite(log_partition_)) throw std::overflow_error("the scores overflowed or are NaN");
  return log_partition_;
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

void Likelihood::add_truth(double factor, const ssvm_scores& tables) {
  add_terms(example_.terms(example_.task().truth), factor, tables);
}

void Likelihood::add_expectation(double factor, const ssvm_scores& tables) {
  const Instance& features = example_.problem().features;
  const Potentials p = marginals();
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
