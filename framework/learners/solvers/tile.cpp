// A free intercept is trained as a regularised one whose origin moves, each round, to the best intercept for the
// round's w: the method of multipliers. Σ β then tends to 0, and what is left of it is shrunk away for the dual.
#include "learners/solvers/tile.hpp"

#include <numeric>

#include "learners/newton/repair.hpp"
#include "scoring/score_errors.hpp"

namespace ssvm {
namespace {

/// A round makes so many visits for each example that its measurement reads.
constexpr double visits_per_measurement = 3;

/// Examples that fill the processor's cache are visited a few neighbours at a time, since each jump waits for memory.
Subset shuffled_in_runs(const Subset& order, Random& random) {
  constexpr std::size_t fewest_runs = 1 << 14;
  constexpr std::size_t longest_run = 16;
  const std::size_t run = std::clamp<std::size_t>(order.size() / fewest_runs, 1, longest_run);
  Subset runs((order.size() + run - 1) / run);
  std::iota(runs.begin(), runs.end(), 0);
  random.shuffle(runs);
  Subset shuffled;
  shuffled.reserve(order.size());
  for (const std::size_t r : runs) {
    for (std::size_t i = r * run; i < std::min((r + 1) * run, order.size()); ++i) shuffled.push_back(order[i]);
  }
  return shuffled;
}

}  // namespace

ColumnTile::ColumnTile(const TiledProblem& problem, std::size_t columns, std::vector<Exception> exceptions,
                       std::uint64_t seed)
    : problem_(problem),
      columns_(columns),
      exceptions_(std::move(exceptions)),
      random_(seed),
      proximal_(problem.block.size(), problem.block.own_size(), problem.scaled, problem.thresholds,
                problem.job.problem.examples.inputs().input.rows, problem.job.problem.examples.size()) {
  measure_primal(Vector(problem.block.size()), false);
}

void ColumnTile::offer(Vector w) {
  if (measure_primal(std::move(w), false)) proximal_.hold_at(record_.w);
}

void ColumnTile::run_round() {
  // Most examples are active only at first, so not all tiles should hold them at once.
  if (!std::exchange(has_begun_, true)) measure_primal(record_.w, true);
  Subset all(active_.size());
  std::iota(all.begin(), all.end(), 0);
  Vector average(record_.w.size());
  const auto pass = [&](Subset order, std::size_t /*number*/) { return sweep(std::move(order)); };
  proximal_.ascend(std::move(all), visits_per_measurement * static_cast<double>(problem_.usual.size()), pass, average);
  Moments sums;
  const bool has_better_dual = measure_dual(active_, sums);
  const bool has_better_primal = measure_primal(std::move(average), true);
  const double squared_norm = problem_.block.inner(proximal_.w.data(), proximal_.w.data());
  proximal_.end_round(sums, squared_norm, has_better_dual || has_better_primal);
  if (problem_.has_free_intercept) proximal_.clear_centre_at(proximal_.w.size() - 1);
}

/// Moves `exception` past those of the example.
ColumnTile::ByColumn<Hinge> ColumnTile::hinges_of(std::size_t example, std::size_t& exception) const {
  ByColumn<Hinge> hinges;
  hinges.fill(problem_.usual[example]);
  for (; exception < exceptions_.size() && exceptions_[exception].example == example; ++exception)
    hinges[exceptions_[exception].column] = exceptions_[exception].hinge;
  return hinges;
}

const double* ColumnTile::scores_of(const Vector& w, std::size_t example) {
  return problem_.block.table(w.data(), problem_.job.examples[example], scores_).data;
}

/// Visits active examples in a random order, and returns those that moved.
Subset ColumnTile::sweep(Subset order) {
  constexpr std::size_t to_active = 8;
  constexpr std::size_t to_row = 3;
  constexpr Entry row{};
  problem_.job.problem.cancellation.check();
  order = shuffled_in_runs(order, random_);
  Subset moved;
  for (std::size_t i = 0; i < order.size(); ++i) {
    if (i + to_active < order.size()) {
      prefetch(&active_[order[i + to_active]], 1);
      const std::size_t soon = active_[order[i + to_row]].example;
      prefetch(&problem_.usual[soon], 1);
      problem_.block.prefetch_rows(problem_.job.examples[soon], {&row, 1});
    }
    if (visit(active_[order[i]])) moved.push_back(order[i]);
  }
  return moved;
}

bool ColumnTile::visit(Active& active) {
  const Hinge usual = problem_.usual[active.example];
  const double* const scores = scores_of(proximal_.w, active.example);
  const double step = proximal_.step();
  // Only a single column has a ridge.
  const double rate = 1 / std::max(step * problem_.norms[active.example] + usual.ridge, least_curvature);
  const auto best_beta = [&](const Hinge& hinge, std::size_t c) {
    const double score = scores[c] + intercept_ + usual.ridge * active.beta[c];
    const double up = std::min(std::max(active.beta[c] + rate * (hinge.floor - score), 0.0), hinge.high);
    const double down = std::max(std::min(active.beta[c] + rate * (hinge.ceiling - score), 0.0), hinge.low);
    return up + down;
  };
  ByColumn<double> beta{};
  for (std::size_t c = 0; c < columns_; ++c) beta[c] = best_beta(usual, c);
  for (const Exception& exception : std::span(exceptions_).subspan(active.first_exception)) {
    if (exception.example != active.example) break;
    beta[exception.column] = best_beta(exception.hinge, exception.column);
  }
  ByColumn<double> amounts{};
  double distance = 0;
  for (std::size_t c = 0; c < beta.size(); ++c) {
    amounts[c] = step * (beta[c] - active.beta[c]);
    distance += std::abs(amounts[c]);
  }
  active.beta = beta;
  if (distance == 0) return false;
  problem_.block.add_to_columns(proximal_.w.data(), problem_.job.examples[active.example], amounts.data());
  return true;
}

/// Takes the block's own intercept out of w.
double ColumnTile::best_intercept(Vector& w) {
  w.back() = 0;
  InterceptSearch search(problem_.usual.size());
  for (std::size_t i = 0; i < problem_.usual.size(); ++i) search.add(problem_.usual[i], *scores_of(w, i));
  return search.best();
}

/// Returns whether w is the best so far. If it `admits`, it also chooses the active examples anew.
bool ColumnTile::measure_primal(Vector w, bool admits) {
  if (problem_.has_free_intercept) intercept_ = best_intercept(w);
  Estimate primal{(problem_.block.inner(w.data(), w.data()) + correction_of_norm(problem_.scaled, w)) / 2};
  primal.found += l1_term(problem_.thresholds, w);
  std::vector<Active> chosen;
  auto old = active_.begin();
  std::size_t exception = 0;
  for (std::uint32_t i = 0; i < problem_.usual.size(); ++i) {
    Active active{i, static_cast<std::uint32_t>(exception)};
    if (old != active_.end() && old->example == i) active = *old++;
    const ByColumn<Hinge> hinges = hinges_of(i, exception);
    const double* const scores = scores_of(w, i);
    double cost = 0;
    double weight = 0;

    for (std::size_t c = 0; c < columns_; ++c) {
      cost += hinges[c].cost(scores[c] + intercept_);
      weight += std::abs(active.beta[c]);
    }
    primal.found += cost;

    // The best intercept puts rows on a kink. They cost nothing, yet only they can balance the others' β.
    const bool holds_intercept = problem_.has_free_intercept && hinges[0].is_at_kink(scores[0], intercept_);
    if (admits && (cost + weight > 0 || holds_intercept)) chosen.push_back(active);
  }
  require_finite(primal.found);
  primal.bound = primal.found;
  if (admits) active_ = std::move(chosen);
  if (primal.found >= record_.primal.found) return false;
  record_.w = std::move(w);
  record_.intercept = intercept_;
  record_.primal = primal;
  return true;
}

/// Returns whether the bound is the best so far.
bool ColumnTile::measure_dual(const std::vector<Active>& actives, Moments& sums) {
  Balance balance;
  for (const Active& active : actives) balance.add(active.beta[0]);
  Vector v(record_.w.size());
  double gains = 0;
  for (const Active& active : actives) {
    ByColumn<double> beta = active.beta;
    if (problem_.has_free_intercept) beta[0] = balance.shrunk(beta[0]);
    std::size_t exception = active.first_exception;
    const ByColumn<Hinge> hinges = hinges_of(active.example, exception);
    const double norm = problem_.norms[active.example];
    double weight = 0;
    for (std::size_t c = 0; c < columns_; ++c) {
      const double kink = beta[c] > 0 ? hinges[c].floor : hinges[c].ceiling;
      sums.gain += hinges[c].gain(beta[c]);
      sums.block_norms += beta[c] * beta[c] * norm;
      sums.squared_offsets += std::abs(beta[c]) * (kink - intercept_) * (kink - intercept_);
      gains += std::abs(beta[c] * kink);
      weight += std::abs(beta[c]);
    }
    sums.squared_normals += weight * norm;
    sums.norm_bound += weight * std::sqrt(norm);
    if (weight > 0) problem_.block.add_to_columns(v.data(), problem_.job.examples[active.example], beta.data());
  }
  soft_threshold(problem_.thresholds, v);
  latest_dual_ = {.hoped = sums.gain - problem_.block.inner(v.data(), v.data()) / 2};
  for (const auto& [place, penalty] : problem_.scaled)
    latest_dual_.correct(v[place], v[place], record_.w[place], penalty);
  const double dual = latest_dual_.value();
  if (!(dual > record_.dual)) return false;
  const double imbalance = problem_.has_free_intercept ? v.back() : 0;  // Σ β, which only rounding moves from 0
  record_.dual = dual;
  record_.norm_bound = sums.norm_bound;
  record_.block_norms = sums.block_norms;
  record_.squared_norm = 2 * (sums.gain - dual);
  record_.cancelled = epsilon * error_growth(active_.size()) * gains + std::abs(imbalance * intercept_);
  return true;
}

/// A group of two constraints, whose shares are β over its two bounds.
void ColumnTile::write_hinge(const Hinge& hinge, std::size_t example, std::size_t column, double beta, double score,
                             WrittenConstraints& written) const {
  const auto [low, high] = hinge.slopes();
  const double cost = hinge.unit_cost();
  for (const auto& [slope, kink] : {std::pair(high, hinge.floor), std::pair(low, hinge.ceiling)}) {
    problem_.block.add_to_column(written.normal().data(), problem_.job.examples[example], column, slope);
    const double share = beta * slope > 0 ? beta / (cost * slope) : 0;
    written.add(slope * (kink - score), share, std::abs(slope) * std::sqrt(problem_.norms[example]));
  }
  written.end_group(cost);
}

void ColumnTile::repair_dual(double wanted_gap) {
  Vector penalties(record_.w.size(), 1);
  for (const auto& [place, penalty] : problem_.scaled) penalties[place] = penalty;
  if (problem_.has_free_intercept) penalties.back() = 0;
  WrittenConstraints heavy({problem_.block.heavy_table()}, penalties, problem_.thresholds);
  std::vector<Active> actives = active_;
  std::vector<std::pair<double*, Hinge>> groups;
  for (Active& active : actives) {
    std::size_t exception = active.first_exception;
    const ByColumn<Hinge> hinges = hinges_of(active.example, exception);
    const double* const scores = scores_of(record_.w, active.example);
    for (std::size_t c = 0; c < columns_; ++c) {
      if (active.beta[c] == 0) continue;
      write_hinge(hinges[c], active.example, c, active.beta[c], scores[c] + record_.intercept, heavy);
      groups.emplace_back(&active.beta[c], hinges[c]);
    }
  }
  const Job& job = problem_.job;
  const Vector shares =
      repaired_shares(heavy, record_.w, job.options.penalty == Penalty::squared, wanted_gap, job.problem.cancellation);
  for (std::size_t g = 0; g < groups.size(); ++g) {
    const auto& [beta, hinge] = groups[g];
    const auto [low, high] = hinge.slopes();
    *beta = hinge.unit_cost() * (high * shares[heavy.normals->place(g, 0)] + low * shares[heavy.normals->place(g, 1)]);
    *beta = std::clamp(*beta, hinge.low, hinge.high);
  }
  Moments sums;
  measure_dual(actives, sums);
}

}  // namespace ssvm
