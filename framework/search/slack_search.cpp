#include "search/slack_search.hpp"

#include <algorithm>
#include <cmath>

namespace ssvm {
namespace {

/// A bound this near the best output, in shares of its product and of its loss, is not worth another probe.
constexpr double product_tolerance = 1e-12;
/// λ grows by this factor until a probe finds some loss, where the scale of the loss is not known.
constexpr double blind_growth = 1e9;
/// A probe is exact if its bound is within this share of what it has found.
constexpr double exactness = 1e-7;
/// Once a probe has left a gap under its bound, only so many more are made.
constexpr std::size_t inexact_budget = 8;

}  // namespace

double SlackSearch::run(Probe& probe, const Options& options, Point incumbent) {
  probe_ = &probe;
  options_ = options;
  restrictions_.clear();
  improved_ = false;
  open_bound_ = 0;
  probes_left_ = options.most_probes;
  are_probes_exact_ = true;
  best_product_ = std::max(incumbent.product(), 0.0);
  // If the incumbent is the best and lies on the hull, this λ proves it in one probe.
  if (best_product_ > 0) {
    explore(incumbent.margin / incumbent.loss, HUGE_VAL, &incumbent);
  } else {
    explore(options.least_loss > 0 ? 1 / options.least_loss : 1, HUGE_VAL, nullptr);
  }
  return std::max(best_product_, open_bound_);
}

/// The highest Δ·m under the line m + λΔ = height.
double SlackSearch::peak(double height, double lambda) const {
  if (height <= 0) return 0;
  if (lambda == 0 || std::isinf(height)) return HUGE_VAL;
  const auto product = [&](double loss) { return loss * (height - lambda * loss); };
  const double step = options_.least_loss;
  const double best_loss = height / (2 * lambda);
  if (!options_.stepped) return product(std::max(best_loss, step));
  const double below = std::floor(best_loss / step) * step;
  return std::max(product(below), product(below + step));
}

/// The λ at which a point's own line touches its curve of equal product, and so proves it best if it is on the hull.
double SlackSearch::lambda_toward(const Point& end, double lambda) const {
  const double least = options_.least_loss;
  if (end.loss == 0 && least > 0 && end.margin > 0) {
    // The flattest line through it that stays under the best product.
    const double touching_loss = std::max(2 * best_product_ / end.margin, least);
    return (end.margin - best_product_ / touching_loss) / touching_loss;
  }
  const double loss = std::max(end.loss, options_.least_loss);
  return loss > 0 ? std::max(end.margin, 0.0) / loss : blind_growth * lambda;
}

/// Returns the bound that it puts on the product.
double SlackSearch::probe_at(double lambda, const Point* known, Candidate& found) {
  --probes_left_;
  const double highest = probe_->probe(lambda, restrictions_, known, found);
  if (highest == -HUGE_VAL) return 0;
  found.lambda = lambda;
  if (highest - found.height(lambda) > exactness * (1 + std::abs(found.margin) + lambda * found.loss)) {
    are_probes_exact_ = false;
    probes_left_ = std::min(probes_left_, inexact_budget);
  }
  if (probe_->is_hurried()) probes_left_ = 0;
  if (found.product() > best_product_) {
    best_product_ = found.product();
    best_ = found;
    improved_ = true;
  }
  return peak(highest, lambda);
}

/// The slope of the edge, unless an end could be proven the best at a λ that is nearer to it.
double SlackSearch::lambda_between(const Point& left, const Point& right) const {
  const double slope = std::max((left.margin - right.margin) / (right.loss - left.loss), 0.0);
  return std::max(std::min(slope, lambda_toward(left, slope)), lambda_toward(right, slope));
}

/// If the smallest mistake could still win, each near the truth has to be split off, and their order does not matter.
bool SlackSearch::must_split_again(const Point& left) const {
  return !restrictions_.empty() && left.loss == 0 && best_product_ < options_.least_loss;
}

void SlackSearch::explore(double lambda, double bound, const Point* known, const Candidate* highest) {
  if (levels_.size() <= restrictions_.size()) levels_.resize(restrictions_.size() + 1);
  Level& level = levels_[restrictions_.size()];
  auto& [left, right, found] = level;
  bool has_left = false;
  bool has_right = false;
  while (true) {
    if (probes_left_ == 0) return leave_open(bound);
    if (highest != nullptr) {
      found = *highest;
      highest = nullptr;
    } else {
      bound = std::min(bound, probe_at(lambda, known, found));
    }
    if (bound <= good_enough() + product_tolerance * (best_product_ + found.loss)) return leave_open(bound);
    const bool is_on_edge =
        has_left && has_right && found.height(lambda) <= std::max(left.height(lambda), right.height(lambda));
    if (is_on_edge) break;

    const bool is_left = lambda * found.loss < found.margin;
    std::swap(is_left ? left : right, found);
    has_left = has_left || is_left;
    has_right = has_right || !is_left;
    if (has_left && has_right) {
      if (right.loss <= left.loss) return leave_open(bound);
      if (must_split_again(left)) return split_off_mistakes(level, bound);
      lambda = lambda_between(left, right);
    } else {
      const double next = lambda_toward(is_left ? left : right, lambda);
      if (next == lambda || std::isinf(next)) return leave_open(bound);
      lambda = next;
    }
  }
  if (!are_probes_exact_) return leave_open(bound);
  // The product is highest at an end of the edge, which has been seen, unless it peaks between them.
  const bool peaks_inside = lambda * left.loss < left.margin && lambda * right.loss > right.margin;
  if (!peaks_inside) return leave_open(bound);
  if (!options_.may_split) return leave_open(bound);
  split(level, bound);
}

void SlackSearch::split(const Level& edge, double bound) {
  const Restriction difference = probe_->telling_apart(edge.left.output, edge.right.output);
  // The right end's half goes first: what it finds may spare the left end's many more splits.
  for (const Candidate* const end : {&edge.right, &edge.left}) {
    restrictions_.push_back({difference.part, difference.state, difference.is_met_by(end->output)});
    explore_if_open(*end, bound);
    restrictions_.pop_back();
  }
}

/// The left end has no loss. Each of the right end's mistakes gets a branch in which it is the first that is made,
/// which spares the probes that would find them one at a time.
void SlackSearch::split_off_mistakes(const Level& edge, double bound) {
  const std::vector<Restriction> differences = probe_->differences(edge.left.output, edge.right.output);
  if (differences.empty()) return split(edge, bound);
  const std::size_t earlier = restrictions_.size();
  for (const Restriction& difference : differences) {
    restrictions_.push_back({difference.part, difference.state, false});
    // This slope joins the least loss and twice that, on the curve of the best product.
    const double lambda = best_product_ / (2 * options_.least_loss * options_.least_loss);
    if (bound > good_enough()) explore(lambda, bound, nullptr);
    restrictions_.back().required = true;
  }
  explore_if_open(edge.left, bound);
  restrictions_.resize(earlier);
}

void SlackSearch::explore_if_open(const Candidate& end, double bound) {
  if (bound <= good_enough()) return leave_open(bound);
  explore(end.lambda, bound, &end, &end);
}

}  // namespace ssvm
