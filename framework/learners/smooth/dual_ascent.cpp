// Dual coordinate ascent for a smooth and convex surrogate. Each example keeps a plane under its cost, and with those
// planes in the place of the costs, the least objective is a lower bound:
//
//     dual = Σ C b − regulariser*(v),   v = −Σ C g,   for the planes b + g·w.
//
// A visit moves one example's plane towards its tangent at w (Mairal, 2015). For the log loss that mixes in the model's
// marginals, as in Le Priol, Piché and Lacoste-Julien (2018), but it needs neither the pairs' marginals nor their
// entropy. The visits run inside the proximal point method, which also serves an L1 term.
#include <numeric>

#include "learners/newton/handover.hpp"
#include "learners/newton/repair.hpp"
#include "learners/referee.hpp"
#include "learners/smooth/lbfgs.hpp"
#include "learners/smooth/risk.hpp"
#include "learners/smooth/tangents.hpp"
#include "learners/solver.hpp"
#include "support/random.hpp"

namespace ssvm {
namespace {

/// A round makes so many visits for each example, and then measures the objective.
constexpr double visits_in_round = 3;
/// A plane that lies under its cost by less than the first share of the mean height is not visited again in this round.
/// Under the second, it is not moved at all.
constexpr double height_for_more_visits = 0.3;
constexpr double height_for_moving = 0.03;
/// Smooth costs do best with a κ of so many times the hinge's.
constexpr double growth_of_kappa = 2;

/// As the weights see them.
const ExampleRows& rows_in(const Space& space, ssvm_block block, const ExampleRows& given) {
  return space.size_of(block) > 0 ? space.linear_block(block).rows() : given;
}

class DualAscent final : public ConvexSolver {
 public:
  DualAscent(const Job& job, Space& space, Referee& referee)
      : job_(job),
        space_(space),
        referee_(referee),
        tangents_(job, space, referee),
        proximal_(space.size(), space.own_size(), space.scaled_weights(), space.thresholds(),
                  job.problem.examples.inputs().input.rows, job.problem.examples.size()),
        bound_(job, rows_in(space, SSVM_INPUT, job.problem.examples.inputs().input),
               rows_in(space, SSVM_EDGE, job.problem.examples.inputs().edge)),
        random_(job.options.seed) {
    best = space.zero();
  }

  void begin(const Weights* start) override {
    offer_primal(best);
    if (start == nullptr) return;
    Vector given = space_.vector_of(*start, job_.examples);
    if (!offer_primal(given)) return;
    proximal_.hold_at(given);
    best = std::move(given);
  }

  void step() override {
    Subset all(job_.examples.size());
    std::iota(all.begin(), all.end(), 0);
    point_.resize(space_.size());
    const auto sweep = [&](Subset some, std::size_t pass) { return visit_all(std::move(some), pass == 0); };
    proximal_.ascend(all, visits_in_round * static_cast<double>(all.size()), sweep, point_);
    const bool is_best = offer_primal(point_);
    if (is_best) std::swap(best, point_);
    Moments sums = tangents_.moments();
    const bool has_risen = offer_dual(sums);
    sums.block_norms *= growth_of_kappa * growth_of_kappa;
    proximal_.end_round(sums, space_.inner(proximal_.w, proximal_.w), is_best || has_risen);
    if (referee_.is_closed()) recompute_dual();
    repair_dual_if_due();
  }

  void serialize(Archive& archive) override {
    archive(tangents_, proximal_, random_, repairs_, mean_height_, highest_hoped_, uncounted_visits_, best);
  }

  Weights model() override { return space_.weights(best); }

  void recompute_dual() override {
    referee_.drop_running_dual();
    referee_.offer_dual(tangents_.dual());
  }

 private:
  struct Worker {
    std::shared_ptr<SmoothCost> cost;
    SpaceScratch scratch = {};
  };

  /// Returns those that are worth another visit.
  Subset visit_all(Subset examples, bool is_first) {
    random_.shuffle(examples);
    std::vector<double> heights(job_.examples.size());
    for (const std::size_t i : examples) heights[i] = visit(i);
    if (is_first)
      mean_height_ = std::max(std::reduce(heights.begin(), heights.end()), 0.0) / static_cast<double>(heights.size());
    uncounted_visits_ += examples.size();
    for (; uncounted_visits_ >= heights.size(); uncounted_visits_ -= heights.size()) referee_.count_pass();
    std::erase_if(examples, [&](std::size_t i) { return heights[i] <= height_for_more_visits * mean_height_; });
    return examples;
  }

  /// Along the way to the tangent the dual is a parabola, whose slope is the height of the cost above the plane.
  double visit(std::size_t i) {
    const double height = tangents_.find_tangent(i, proximal_.w);
    if (!(height > height_for_moving * mean_height_)) return height;
    const double curvature = proximal_.step() * tangents_.squared_length_of_change(i);
    tangents_.mix_in(i, std::min(height / curvature, 1.0), proximal_.step(), proximal_.w);
    return height;
  }

  /// Returns whether it has risen.
  bool offer_dual(const Moments& sums) {
    const double squared_norm = space_.inner(best, best);
    referee_.expect_rounding(space_.rounding(sums.norm_bound, squared_norm) * sums.norm_bound +
                             bound_.rounding * (2 * std::sqrt(squared_norm) + bound_.rounding));
    referee_.note_block_norms(sums.block_norms / 2);
    dual_ = {.hoped = sums.gain - proximal_.squared_norm_of_v() / 2};
    proximal_.correct_for_scaled(dual_);
    const bool hopes_for_more = dual_.hoped > highest_hoped_;
    highest_hoped_ = std::max(highest_hoped_, dual_.hoped);
    return referee_.offer_running_dual(dual_.value()) || hopes_for_more;
  }

  void repair_dual_if_due() {
    constexpr double work_of_marginal = 20;
    constexpr double more_steps = 5;  // than on constraints, since each example has only two planes to choose from
    const std::vector<WeightTable>& tables = space_.heavy_tables();
    if (tables.empty()) return;
    const Rows& rows = job_.problem.examples.inputs().input.rows;
    const std::size_t columns = tables.front().columns;
    const double of_pass = 2 * cache_lines(columns) * static_cast<double>(rows.values().size()) +
                           work_of_marginal * static_cast<double>(rows.count() * columns);
    const double of_step = work_of_step(tables, 2 * static_cast<double>(job_.examples.size()), HUGE_VAL);
    if (!repairs_.is_due(referee_, dual_, of_pass, more_steps * of_step)) return;
    WrittenConstraints heavy(tables, job_.objective.regulariser.penalties(space_), space_.thresholds());
    tangents_.write_out(best, heavy);
    const Vector shares = repaired_shares(heavy, best, false, referee_.closing_gap(), job_.problem.cancellation);
    referee_.offer_dual(tangents_.dual_of(best, heavy, shares));
  }

  bool offer_primal(const Vector& w) {
    std::vector<Cost> costs(job_.examples.size());
    parallel_ranges(costs.size(), search_grain(costs.size()), [&](std::size_t begin, std::size_t end) {
      Worker& worker = workers_.local();
      if (!worker.cost) worker.cost = smooth_cost_for(job_);
      for (std::size_t i = begin; i < end; ++i) {
        const std::size_t e = job_.examples[i];
        costs[i] = worker.cost->evaluate(e, space_.scores(w, e, worker.scratch), nullptr);
      }
    });
    double objective = job_.objective.regulariser.value(space_, w);
    for (std::size_t i = 0; i < costs.size(); ++i) {
      objective += job_.cost(job_.examples[i]) * costs[i].found;
      referee_.count_oracle_calls(static_cast<std::uint64_t>(costs[i].oracle_calls));
    }
    referee_.count_pass();
    return referee_.offer_primal({objective, objective});
  }

  const Job& job_;
  Space& space_;
  Referee& referee_;
  Tangents tangents_;
  ProximalPoint proximal_;
  GradientBound bound_;
  Random random_;
  RepairSchedule repairs_;
  Vector point_;  // the mean w of a round
  LaggingDual dual_;
  double mean_height_ = 0, highest_hoped_ = 0;
  std::size_t uncounted_visits_ = 0;
  PerThread<Worker> workers_;
};

std::unique_ptr<ConvexSolver> make_dual_ascent(const Job& job, Space& space, Referee& referee) {
  space.scale_heavy_columns(false);
  return with_lbfgs_finish(std::make_unique<DualAscent>(job, space, referee), job, space, referee);
}

const char* why_not_dual_ascent(const SolverChoice& choice) {
  return choice.examples.is_latent() ? "problems whose labels are all known" : nullptr;
}

/// It gains by taking many steps in a pass. Rounding leaves its bound fewer digits than that of L-BFGS. It keeps a
/// table like the constant weights for each example.
bool prefers_dual_ascent(const SolverChoice& choice) {
  constexpr std::size_t fewest_examples = 200;
  constexpr double least_tolerance = 1e-6;
  constexpr std::size_t most_constants = 1 << 27;
  const ssvm_block_layout& constant = choice.features.layout().constant;
  const std::size_t examples = choice.examples.size();
  return examples >= fewest_examples && choice.options.tolerance >= least_tolerance &&
         examples * constant.rows * constant.columns <= most_constants;
}

}  // namespace

const Solver dual_ascent_solver{.name = "dual-ascent",
                                .make = make_dual_ascent,
                                .form = Surrogate::Form::smooth,
                                .why_not = why_not_dual_ascent,
                                .is_preferred = prefers_dual_ascent,
                                .asks_oracle = true,
                                .takes_l1 = true};

}  // namespace ssvm
