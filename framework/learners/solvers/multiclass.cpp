// The sequential dual method (Keerthi, Sundararajan, Chang, Hsieh and Lin, 2008), for one class of thousands. Each
// example spreads its C over the classes, its own included, and the dual is
//
//     maximise  Σ αᵢⱼ Δᵢⱼ − ½‖w‖²,   wⱼ = Σᵢ (Cᵢ [j = yᵢ] − αᵢⱼ) xᵢ,   α ≥ 0,   Σⱼ αᵢⱼ = Cᵢ.
//
// A step on one example is a projection on that simplex, so hundreds of rivals need no Gram matrix. And w is the only
// vector, where n-slack has four: the best model is kept as its α.
#include <algorithm>

#include "host/scored_example.hpp"
#include "learners/referee.hpp"
#include "learners/solver.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace ssvm {
namespace {

/// A measurement reads every column of w and a visit only a few, so a round affords several passes.
constexpr std::size_t passes_per_round = 3;
/// An example takes on so many new rivals in a round, or as many as it has. At w = 0 all are equally good.
constexpr std::size_t fewest_newcomers = 32;

struct Rival {
  std::uint32_t label;
  double loss;
  double alpha = 0;
};

/// Those of one example, by label. The truth stands among them with α = 0, for its own is what they leave of C.
using Rivals = std::vector<Rival>;

/// The level τ at which Σ max(0, αⱼ + (gⱼ − τ) / curvature) = Σ αⱼ, by Michelot's method.
double level_of(std::span<const double> alpha, std::span<const double> gradient, double curvature) {
  double level = -HUGE_VAL;
  for (std::size_t last_count = SIZE_MAX;;) {
    double sum = 0;
    std::size_t count = 0;
    for (std::size_t j = 0; j < alpha.size(); ++j) {
      const bool stays = curvature * alpha[j] + gradient[j] >= level;
      sum += stays ? gradient[j] : -curvature * alpha[j];
      count += stays ? 1 : 0;
    }
    if (count >= last_count) return level;
    level = sum / static_cast<double>(count);
    last_count = count;
  }
}

/// Summed in order, so that newcomers, whose α is 0, change no bit of it.
double weight_of(const Rivals& rivals) {
  double sum = 0;
  for (const Rival& rival : rivals) sum += rival.alpha;
  return sum;
}

class Multiclass final : public ConvexSolver {
 public:
  Multiclass(const Job& job, Space& space, Referee& referee)
      : job_(job),
        space_(space),
        referee_(referee),
        random_(job.options.seed),
        rivals_(job.problem.examples.size()),
        workers_(Worker{ScoredExample(job.problem)}) {}

  void begin(const Weights* start) override {
    referee_.offer_primal(measure());
    if (start == nullptr) return;
    take_start();
    is_start_best_ = referee_.offer_primal(measure());
    is_summed_up_ = false;
  }

  void step() override {
    if (!is_summed_up_) sum_up(rivals_);
    Subset order = job_.examples;
    for (std::size_t pass = 0; pass < passes_per_round; ++pass) {
      random_.shuffle(order);
      for (const std::size_t e : order) visit(e);
    }
    const auto [gain, norm_bound] = sum_up(rivals_);
    const double conjugate = job_.objective.regulariser.conjugate(space_, w_);
    referee_.expect_rounding(space_.rounding(norm_bound, 2 * conjugate) * norm_bound);
    referee_.offer_dual(gain - conjugate);
    if (!referee_.offer_primal(measure())) return;
    best_rivals_ = rivals_;
    is_start_best_ = false;
  }

  void serialize(Archive& archive) override { archive(random_, rivals_, best_rivals_, is_start_best_); }

  Weights model() override {
    if (is_start_best_) {
      take_start();
    } else {
      sum_up(best_rivals_);
    }
    is_summed_up_ = false;
    return space_.weights(w_);
  }

 private:
  struct Worker {
    ScoredExample example;
    SpaceScratch space = {};
    std::vector<std::pair<double, std::uint32_t>> newcomers = {};  // each one's violation, negated, and its turn
  };
  struct Sums {
    double gain = 0, norm_bound = 0;
  };

  std::uint32_t truth_of(std::size_t e) const { return *job_.problem.examples[e].truth; }

  double length_of(std::size_t e) const {
    constexpr Entry any{};
    constexpr double one = 1;
    return space_.norm_bound(e, {&any, 1}, &one);
  }

  /// Returns the truth's place.
  std::size_t list_entries(std::size_t e, const Rivals& rivals) {
    entries_.clear();
    for (const Rival& rival : rivals) entries_.emplace_back(SSVM_INPUT, 0, rival.label);
    return std::ranges::lower_bound(rivals, truth_of(e), {}, &Rival::label) - rivals.begin();
  }

  void take_start() {
    w_ = Vector();  // before its successor is made
    w_ = space_.vector_of(*job_.control.start, job_.examples);
  }

  void visit(std::size_t e) {
    job_.problem.cancellation.check();
    Rivals& rivals = rivals_[e];
    if (rivals.size() < 2) return;
    const double c = job_.cost(e);
    const std::size_t own = list_entries(e, rivals);
    gradient_.resize(entries_.size());
    space_.gather(w_, e, entries_, gradient_.data());
    alpha_.clear();
    for (std::size_t j = 0; j < rivals.size(); ++j) {
      gradient_[j] += rivals[j].loss;
      alpha_.push_back(rivals[j].alpha);
    }
    alpha_[own] = std::max(c - weight_of(rivals), 0.0);
    // Measured from the highest, the gradients keep their digits beside a tiny curvature, such as an empty row's.
    const double highest = std::ranges::max(gradient_);
    for (double& slope : gradient_) slope -= highest;
    const double curvature = std::max(std::pow(length_of(e), 2), epsilon / c);
    const double level = level_of(alpha_, gradient_, curvature);
    for (std::size_t j = 0; j < rivals.size(); ++j)
      rivals[j].alpha = std::max(alpha_[j] + (gradient_[j] - level) / curvature, 0.0);
    rivals[own].alpha = 0;
    const double excess = std::max(weight_of(rivals) / c, 1.0);  // by rounding

    amounts_.assign(entries_.size(), 0);
    for (std::size_t j = 0; j < rivals.size(); ++j) {
      if (j == own) continue;
      rivals[j].alpha /= excess;
      amounts_[j] = alpha_[j] - rivals[j].alpha;
      amounts_[own] -= amounts_[j];
    }
    space_.scatter(w_, e, entries_, amounts_.data());
    std::erase_if(rivals,
                  [truth = truth_of(e)](const Rival& rival) { return rival.alpha == 0 && rival.label != truth; });
  }

  /// Computes w from scratch.
  Sums sum_up(const std::vector<Rivals>& all) {
    std::ranges::fill(w_, 0);
    is_summed_up_ = true;
    Sums sums;
    for (std::size_t e = 0; e < all.size(); ++e) {
      if (all[e].empty()) continue;
      const std::size_t own = list_entries(e, all[e]);
      amounts_.clear();
      for (const Rival& rival : all[e]) {
        amounts_.push_back(-rival.alpha);
        sums.gain += rival.alpha * rival.loss;
      }
      amounts_[own] = weight_of(all[e]);
      sums.norm_bound += 2 * amounts_[own] * length_of(e);
      space_.scatter(w_, e, entries_, amounts_.data());
    }
    return sums;
  }

  /// The objective at w. On the way, each example takes on the classes that do more harm than its rivals.
  Estimate measure() {
    const Subset& examples = job_.examples;
    std::vector<double> slacks(examples.size());
    parallel_ranges(examples.size(), search_grain(examples.size()), [&](std::size_t begin, std::size_t end) {
      job_.problem.cancellation.check();
      for (std::size_t i = begin; i < end; ++i) slacks[i] = admit_rivals(examples[i], workers_.local());
    });
    referee_.count_pass();
    Estimate objective{job_.objective.regulariser.value(space_, w_)};
    for (std::size_t i = 0; i < examples.size(); ++i) objective.found += job_.cost(examples[i]) * slacks[i];
    objective.bound = objective.found;
    return objective;
  }

  /// Returns the example's slack.
  double admit_rivals(std::size_t e, Worker& worker) {
    worker.example.select(e);
    // One call gives a loss that is the same for every wrong class.
    const bool is_flat = job_.problem.loss.loss().by_mistakes != nullptr;
    const double* const losses = worker.example.loss_table(is_flat ? SSVM_BY_MISTAKES : SSVM_PER_PART).data;
    const double* const scores = space_.scores(w_, e, worker.space).block[SSVM_INPUT].data;
    const auto classes = static_cast<std::uint32_t>(worker.example.task().states);
    const std::uint32_t truth = truth_of(e);
    const auto loss_of = [&](std::uint32_t label) { return losses[is_flat ? label != truth : label]; };
    const auto violation = [&](std::uint32_t label) { return loss_of(label) + scores[label] - scores[truth]; };
    Rivals& rivals = rivals_[e];
    if (rivals.empty()) rivals.push_back({truth, 0});
    double slack = 0;
    double floor = rivals.size() == 1 ? 0 : HUGE_VAL;
    for (const Rival& rival : rivals) {
      if (rival.label != truth) floor = std::min(floor, std::max(violation(rival.label), 0.0));
    }

    // Turns count on from the truth, so that examples break their ties differently.
    auto& newcomers = worker.newcomers;
    newcomers.clear();
    for (std::uint32_t label = 0; label < classes; ++label) {
      slack = std::max(slack, violation(label));
      if (violation(label) > floor && !std::ranges::binary_search(rivals, label, {}, &Rival::label))
        newcomers.emplace_back(-violation(label), (label + classes - truth) % classes);
    }
    const std::size_t count = std::min(newcomers.size(), std::max<std::size_t>(fewest_newcomers, rivals.size()));
    std::ranges::nth_element(newcomers, newcomers.begin() + static_cast<std::ptrdiff_t>(count));
    for (const auto& newcomer : std::span(newcomers).first(count)) {
      const std::uint32_t label = (newcomer.second + truth) % classes;
      rivals.push_back({label, loss_of(label)});
    }
    std::ranges::sort(rivals, {}, &Rival::label);
    return slack;
  }

  const Job& job_;
  Space& space_;
  Referee& referee_;
  Random random_;
  Vector w_ = space_.zero();
  bool is_summed_up_ = false;                 // a checkpoint leaves w out
  std::vector<Rivals> rivals_, best_rivals_;  // by example
  bool is_start_best_ = false;
  PerThread<Worker> workers_;
  std::vector<Entry> entries_;
  std::vector<double> alpha_, gradient_, amounts_;
};

std::unique_ptr<ConvexSolver> make_multiclass(const Job& job, Space& space, Referee& referee) {
  // Heavy columns need the proximal term.
  if (HeavyColumns::exist(job.problem.examples.inputs().input.rows, Intercept::regularized))
    return n_slack_solver.make(job, space, referee);
  return std::make_unique<Multiclass>(job, space, referee);
}

const char* why_not_multiclass(const SolverChoice& choice) {
  const bool is_solved = has_own_classes(choice) && choice.rescaling == SSVM_MARGIN;
  return is_solved ? nullptr : "linear models with weights for each class, under margin rescaling";
}

/// With many classes, n-slack's Gram matrices and its copies of w cost more than its proximal term saves. That term is
/// for rows that oppose each other, which sparse ones seldom do.
bool prefers_multiclass(const SolverChoice& choice) {
  constexpr std::size_t fewest_classes = 500;
  constexpr std::size_t fewest_features = 1000;
  constexpr std::size_t columns_per_entry = 10;
  if (choice.is_oracle_named || choice.options.penalty == Penalty::squared) return false;
  const Rows& rows = choice.examples.inputs().input.rows;
  return choice.features.layout().input.columns >= fewest_classes && rows.width() >= fewest_features &&
         columns_per_entry * rows.values().size() <= rows.count() * rows.width() &&
         !HeavyColumns::exist(rows, Intercept::regularized);
}

}  // namespace

const Solver multiclass_solver{
    .name = "multiclass", .make = make_multiclass, .why_not = why_not_multiclass, .is_preferred = prefers_multiclass};

}  // namespace ssvm
