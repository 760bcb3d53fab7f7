#include "search/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "scoring/simd.hpp"
#include "support/error.hpp"

namespace ssvm {
namespace {

bool is_none(ConstOutput y) { return !y.empty() && y[0] == SSVM_NO_OUTPUT; }

/// Whether the potentials forbid it, as they may forbid every output.
bool is_barred(const ScoredExample& example, ConstOutput y) {
  const auto is_state = [&](std::int32_t state) { return state >= 0 && std::cmp_less(state, example.task().states); };
  return example.kind().is_factor_graph() && std::ranges::all_of(y, is_state) &&
         Potentials(example.query().task, example.query().potentials).score(y) == forbidden;
}

void check_output(const ScoredExample& example, Output y) {
  const Instance& oracle = example.problem().oracle;
  if (is_none(y)) oracle.blame("it found no output, where there is one");
  const OutputKind& kind = example.kind();
  if (!kind.normalize(y)) oracle.blame("it returned an item twice");
  const std::size_t states = example.task().states;
  const char* const noun = kind.noun();
  for (const std::int32_t state : kind.elements(y)) {
    if (state < 0 || std::cmp_greater_equal(state, states)) {
      oracle.blame(fmt::format("it returned the {0} {1}, which is out of range: there are {2} {0}s, from 0", noun,
                               state, states));
    }
  }
  if (!example.allows(y))
    oracle.blame(fmt::format("it returned {}s that do not form an output of the structure", noun));
}

/// Far more than any two outputs differ by if no entry exceeds `largest`, and yet small enough to leave the scores most
/// of their digits.
double decisive_amount(const Shape& shape, double largest) {
  constexpr double headroom = 64;
  constexpr double most = 1e250;  // whose multiples are still finite. A deeper penalty then counts as forbidden.
  return std::min(headroom * static_cast<double>(shape.parts + shape.edge_count) * (largest > 0 ? largest : 1), most);
}

double largest_entry(const ScoredExample& example, const Table& unary) {
  return std::max(simd::sizes(unary, example.rows(), example.task().states).most, example.largest_beside_unary());
}

double item_score(const ScoredExample& example, Bonus bonus, std::size_t item) {
  return example.query().potentials.unary.data[item] + (bonus.factor != 0 ? bonus.factor * bonus.table.data[item] : 0);
}

/// The size of the item scores that a rival of y can have, if `amount` is needlessly far above those. That is so where
/// a huge finite penalty, which y avoids, has set the amount.
std::optional<double> largest_without_penalties(const ScoredExample& example, Bonus bonus, ConstOutput y,
                                                double amount) {
  constexpr double harmless_ratio = 0x1p16;
  const Case task = example.task();
  double largest = 0;
  const auto is_harmless = [&] { return amount <= harmless_ratio * decisive_amount(task, largest); };
  for (const std::int32_t item : example.kind().elements(y)) {
    if (item < 0 || std::cmp_greater_equal(item, task.states)) return std::nullopt;
    largest = std::max(largest, std::abs(item_score(example, bonus, item)));
  }
  if (is_harmless()) return std::nullopt;
  for (std::size_t item = 0; item < task.states; ++item) largest = std::max(largest, item_score(example, bonus, item));
  return is_harmless() ? std::nullopt : std::optional(largest);
}

bool meets_all(std::span<const Restriction> restrictions, ConstOutput y) {
  return std::ranges::all_of(restrictions, [&](const Restriction& restriction) { return restriction.is_met_by(y); });
}

double* scaled_copy(const double* from, std::size_t count, double scale, Vector& to) {
  std::transform(from, from + count, room_for(to, count + SSVM_LANES), [&](double value) { return scale * value; });
  return to.data();
}

void add_bonus(Bonus bonus, std::size_t rows, std::size_t states, Table unary) {
  for (std::size_t r = 0; r < rows; ++r) {
    double* const row = unary.row(r);
    const double* const added = Table(bonus.table).row(r);
    for (std::size_t state = 0; state < states; ++state) row[state] += bonus.factor * added[state];
  }
}

}  // namespace

template <class Function, class... Args>
double Oracle::call(const ScoredExample& example, States& y, Function function, Args... args) {
  example.problem().cancellation.check();
  ++calls_;
  y.assign(example.task().parts, example.kind().blank());
  bound_ = NAN;
  example.problem().oracle.call(function, args..., y.data(), &bound_);
  return bound_;
}

double Oracle::restrict(ssvm_query& query, const ScoredExample& example, Bonus bonus,
                        std::span<const Restriction> restrictions, bool may_forbid_all, std::optional<double> largest) {
  query.task.truth = nullptr;
  if (bonus.factor == 0 && restrictions.empty()) return 0;
  const std::size_t states = query.task.shape.states;
  const Table plain(query.potentials.unary);
  query.potentials.unary.data = room_for(unary_, example.rows() * plain.stride);
  const Table unary(query.potentials.unary);
  std::copy_n(plain.data, example.rows() * plain.stride, unary.data);
  if (bonus.factor != 0) add_bonus(bonus, example.rows(), states, unary);
  // An item cannot be required by forbidding its rivals, which only the plugin knows. And an oracle of states may count
  // on some output being allowed.
  const bool needs_amount = example.kind().has_items() ? std::ranges::any_of(restrictions, &Restriction::required)
                                                       : may_forbid_all && !restrictions.empty();
  if (needs_amount && !largest) largest = largest_entry(example, unary);
  const double amount = needs_amount ? decisive_amount(query.task.shape, *largest) : HUGE_VAL;
  double added = 0;
  for (const auto& [part, state, required] : restrictions) {
    if (part == Restriction::any_part) {
      unary(0, state) += required ? amount : forbidden;
      added += required ? amount : 0;
    } else if (!required) {
      unary(part, state) -= amount;
    } else {
      for (std::size_t other = 0; other < states; ++other) {
        if (std::cmp_not_equal(other, state)) unary(part, other) -= amount;
      }
    }
  }
  return added;
}

// Whatever the bonus on the required items, an output that wins with all of them is the best that has them. So where
// the bonus has rounded the scores away, a smaller one is tried.
double Oracle::restricted_argmax(const ScoredExample& example, Bonus bonus, std::span<const Restriction> restrictions,
                                 bool may_forbid_all, States& y) {
  const auto argmax = example.problem().oracle.oracle().argmax;
  ssvm_query query = example.query();
  const double added = restrict(query, example, bonus, restrictions, may_forbid_all);
  const double bound = call(example, y, argmax, &query) - added;
  if (added == 0 || is_none(y) || !meets_all(restrictions, y)) return bound;
  const double amount = added / static_cast<double>(std::ranges::count_if(restrictions, &Restriction::required));
  const std::optional<double> largest = largest_without_penalties(example, bonus, y, amount);
  if (!largest) return bound;
  query = example.query();
  const double less = restrict(query, example, bonus, restrictions, may_forbid_all, largest);
  States finer;
  const double finer_bound = call(example, finer, argmax, &query) - less;
  if (is_none(finer) || !meets_all(restrictions, finer)) return bound;
  y = std::move(finer);
  return finer_bound;
}

double Oracle::argmax(const ScoredExample& example, Bonus bonus, std::span<const Restriction> restrictions, States& y) {
  const double bound = restricted_argmax(example, bonus, restrictions, false, y);
  const Instance& oracle = example.problem().oracle;
  check_output(example, y);
  for (const Restriction& restriction : restrictions) {
    if (restriction.is_met_by(y)) continue;
    if (restriction.part != Restriction::any_part) {
      oracle.blame(fmt::format("it took the state {} at part {}, whose potential is -infinity, which is forbidden",
                               y[restriction.part], restriction.part));
    }
    oracle.blame(fmt::format("it {} the item {}, whose potential {}", restriction.required ? "left out" : "took",
                             restriction.state,
                             restriction.required ? "outweighs all others" : "is -infinity, which is forbidden"));
  }
  return bound;
}

bool Oracle::try_argmax(const ScoredExample& example, Bonus bonus, std::span<const Restriction> restrictions,
                        States& y) {
  restricted_argmax(example, bonus, restrictions, true, y);
  if (!is_none(y) && meets_all(restrictions, y) && !is_barred(example, y)) {
    check_output(example, y);
    return true;
  }
  std::ranges::fill(y, example.kind().blank());
  return false;
}

std::vector<States> Oracle::best_outputs(const ScoredExample& example, std::span<const Restriction> restrictions,
                                         std::size_t wanted) {
  ssvm_query query = example.query();
  restrict(query, example, {}, restrictions, true);
  const std::size_t parts = query.task.shape.parts;
  States all(wanted * parts, example.kind().blank());
  std::size_t found = 0;
  const Instance& oracle = example.problem().oracle;
  ++calls_;
  oracle.call(oracle.oracle().best_outputs, &query, wanted, all.data(), &found);
  std::vector<States> outputs;
  for (std::size_t k = 0; k < std::min(found, wanted); ++k) {
    const Output y = Output(all).subspan(k * parts, parts);
    if (!meets_all(restrictions, y)) break;
    check_output(example, y);
    outputs.emplace_back(y.begin(), y.end());
  }
  return outputs;
}

void Oracle::max_marginals(const ScoredExample& example, std::span<const Restriction> restrictions, Table scores) {
  ssvm_query query = example.query();
  restrict(query, example, {}, restrictions, true);
  ++calls_;
  const Instance& oracle = example.problem().oracle;
  oracle.call(oracle.oracle().max_marginals, &query, static_cast<ssvm_table>(scores));
}

double Oracle::most_violated(const ScoredExample& example, double scale, ssvm_violation violation, States& y) {
  ssvm_query query = example.query();
  if (scale != 1) {
    const Shape& shape = query.task.shape;
    ssvm_potentials& phi = query.potentials;
    phi.unary.data = scaled_copy(phi.unary.data, example.rows() * phi.unary.stride, scale, unary_);
    if (shape.edge_count > 0) {
      const std::size_t count = (shape.edge_count - 1) * phi.edge_step + shape.states * phi.pair_stride;
      phi.pairs = scaled_copy(phi.pairs, count, scale, pairs_);
    }
  }
  // An error of the loss must not unwind through the oracle's frames.
  struct Callback {
    const ScoredExample& example;
    std::exception_ptr error;
  } callback{example, nullptr};
  violation.host = &callback;
  violation.loss = [](void* host, const std::int32_t* output) {
    Callback& self = *static_cast<Callback*>(host);
    try {
      return self.example.loss({output, self.example.task().parts});
    } catch (...) {
      self.error = std::current_exception();
      return 0.0;
    }
  };
  const double bound = call(example, y, example.problem().oracle.oracle().most_violated, &query, &violation);
  if (callback.error) std::rethrow_exception(callback.error);
  check_output(example, y);
  return bound;
}

}  // namespace ssvm
