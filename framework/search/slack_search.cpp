#include "search/slack_search.hpp"

#include <algorithm>
#include <cmath>

namespace ssvm {
namespace {

/// A bound this near the best output, in shares of its product and of its loss, is not worth another probe.
constexpr double near_enough = 1e-12;
/// λ grows by this factor until a probe finds some loss, where the scale of the loss is not known.
constexpr double blind_growth = 1e9;
/// Past these the search stops, and what it left unexplored stays in its bound.
constexpr std::size_t exact_budget = 5000;
constexpr std::size_t inexact_budget = 8;

}  // namespace

double SlackSearch::run(Probe& probe, const Options& options, Point incumbent) {
  probe_ = &probe;
  options_ = options;
  restrictions_.clear();
  improved_ = false;
  open_bound_ = 0;
  probes_left_ = options.exact ? exact_budget : inexact_budget;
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
  const double loss = std::max(end.loss, options_.least_loss);
  return loss > 0 ? std::max(end.margin, 0.0) / loss : blind_growth * lambda;
}

void SlackSearch::explore(double lambda, double bound, const Point* known) {
  if (levels_.size() == restrictions_.size()) levels_.emplace_back();
  Level& level = levels_[restrictions_.size()];
  auto& [left, right, found] = level;
  bool has_left = false;
  bool has_right = false;
  while (true) {
    if (probes_left_ == 0) return leave_open(bound);
    --probes_left_;
    const double highest = probe_->probe(lambda, restrictions_, known, found);
    bound = std::min(bound, peak(highest, lambda));
    if (found.product() > best_product_) {
      best_product_ = found.product();
      best_ = found;
      improved_ = true;
    }
    if (bound <= good_enough() + near_enough * (best_product_ + found.loss)) return leave_open(bound);
    const bool is_on_edge =
        has_left && has_right && found.height(lambda) <= std::max(left.height(lambda), right.height(lambda));
    if (is_on_edge) break;

    const bool is_left = lambda * found.loss < found.margin;
    std::swap(is_left ? left : right, found);
    has_left = has_left || is_left;
    has_right = has_right || !is_left;
    if (has_left && has_right) {
      if (right.loss <= left.loss) return leave_open(bound);
      lambda = std::max((left.margin - right.margin) / (right.loss - left.loss), 0.0);
    } else {
      const double next = lambda_toward(is_left ? left : right, lambda);
      if (next == lambda || std::isinf(next)) return leave_open(bound);
      lambda = next;
    }
  }
  if (!options_.exact) return leave_open(bound);
  // The product is highest at an end of the edge, which has been seen, unless it peaks between them.
  const bool peaks_inside = lambda * left.loss < left.margin && lambda * right.loss > right.margin;
  if (!peaks_inside) return;
  if (!options_.may_split) return leave_open(bound);
  split(level, lambda, bound);
}

void SlackSearch::split(const Level& edge, double lambda, double bound) {
  Restriction restriction = probe_->telling_apart(edge.left.output, edge.right.output);
  for (const bool required : {true, false}) {
    restriction.required = required;
    restrictions_.push_back(restriction);
    if (bound > good_enough()) {
      explore(lambda, bound, restriction.is_met_by(edge.right.output) ? &edge.right : &edge.left);
    } else {
      leave_open(bound);
    }
    restrictions_.pop_back();
  }
}

}  // namespace ssvm
