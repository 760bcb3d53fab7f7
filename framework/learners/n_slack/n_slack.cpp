// The n-slack cutting-plane method (Tsochantaridis, Joachims, Hofmann and Altun, 2005), by block coordinate ascent on
//
//     maximise  Σ α b − ½‖v‖²,   v = Σ α a,   α ≥ 0,   Σⱼ αᵢⱼ ≤ Cᵢ for each example i.
//
// A round is a few passes over the working sets, then one pass of the oracle, on all cores, at the
// average w of those passes. That one gives both the upper bound and the next constraints.
#include <algorithm>

#include "learners/n_slack/dense_rounds.hpp"
#include "learners/n_slack/pruning.hpp"
#include "learners/n_slack/shrinking.hpp"
#include "learners/qp/proximal.hpp"
#include "learners/solver.hpp"
#include "support/random.hpp"

namespace ssvm {
namespace {

using Purpose = Cuts::Purpose;

/// A round makes at least this many visits per example, in passes over fewer and fewer of them.
constexpr double visits_per_round = 1.5;
/// While the gap is wider, constraints go stale so fast that a round's first pass asks the oracle too.
constexpr double wide_gap = 0.7;
/// Where moves are dear, one must gain this share of what the mean example offers.
constexpr double worthwhile_gain = 0.2;
/// A stretch has paid if it saved this share of the gap. If not, it waits until the passes have grown by this factor.
constexpr double worthwhile_stretch = 0.1;
constexpr double stretch_backoff = 1.5;
/// At the optimum Σ α b is ‖w‖² plus the cost of the slacks. Past this ratio they cost too much for a stretch to pay.
constexpr double most_gain_per_norm = 2;
/// Dense rounds are slow to find a good w, so they wait until so many rounds have not brought the objective down to
/// this share. They are not begun once the gap is within this many tolerances.
constexpr std::size_t level_rounds_before_dense = 5;
constexpr double descent = 0.95;
constexpr double nearly_closed = 10;
/// Pruning has spoilt a model if it leaves a gap of more than this many tolerances.
constexpr double spoilt_gap = 10;
/// Within this gap, an unbeaten w = 0 is a better centre than the last w.
constexpr double near_origin = 0.01;

/// What the solver has learnt of the problem's ways.
struct Pace {
  double gap = 1;                        // relative, at the latest round
  double least_gain = 0;                 // that a move must bring
  double next_return = 0;                // the first pass at which to go back to w = 0
  double next_stretch = 0;               // the first pass at which to stretch
  double lowest_unstretched = HUGE_VAL;  // objective
  std::size_t level_rounds = 0;          // since that last fell steeply
  bool is_nearly_separable = false;
  bool is_best_checked = false;  // the model's scores were computed afresh, not kept up step by step
};

class NSlack final : public ConvexSolver, Pace {
 public:
  NSlack(const Job& job, Space& space, Referee& referee)
      : job_(job),
        space_(space),
        referee_(referee),
        random_(job.options.seed),
        cuts_(job, space, referee),
        dense_(job, space, referee, cuts_),
        proximal_(space.size(), space.own_size(), job.problem.examples.inputs().input.rows,
                  job.problem.examples.size()),
        shrinking_(job, space, cuts_, proximal_) {
    best = space.zero();
  }

  void begin(const Weights* start) override {
    referee_.offer_primal(cuts_.evaluate(best, Purpose::measure));
    if (start == nullptr) return;
    Vector given = space_.vector_of(*start, job_.examples);
    if (!referee_.offer_primal(cuts_.evaluate(given, Purpose::cut))) return;
    proximal_.hold_at(given, space_.zero());
    best = std::move(given);
  }

  void step() override {
    const bool is_crawling = level_rounds >= level_rounds_before_dense && gap > nearly_closed * referee_.tolerance();
    if (is_crawling && dense_.are_worth_beginning()) {
      recompute_dual();
      dense_.begin(proximal_.kappa());
    }
    if (!dense_.are_running()) return run_passes();
    gap = dense_.run(gap, best);
    cuts_.suit_searches_to(gap);
    if (dense_.are_running()) return;
    Vector& v = spare_;
    cuts_.sum_up(v);
    proximal_.hold_at(best, v);
  }

  void follow(std::span<const TruthMove> moves) override {
    WorkingSet::Scratch& scratch = cuts_.scratch();
    for (const auto& [e, difference] : moves) {
      const double weight = cuts_[e].move_truth(difference, job_.problem.method.rescaling, space_, e, scratch);
      scratch.amounts = difference.coefficients;
      for (double& amount : scratch.amounts) amount *= -weight * proximal_.step();
      space_.scatter(proximal_.w, e, difference.entries, scratch.amounts.data());
    }
    space_.flush(proximal_.w);
    lowest_unstretched = HUGE_VAL;
    pruning_ = {};
    referee_.offer_primal(cuts_.evaluate(best, Purpose::cut));
  }

  void serialize(Archive& archive) override {
    archive(static_cast<Pace&>(*this), random_, cuts_, dense_, proximal_, shrinking_, pruning_, best);
  }

  Weights model() override { return space_.weights(best); }

  Violator known_violator(std::size_t i, const ssvm_scores& scores) override {
    return cuts_.most_violated(best, job_.examples[i], scores);
  }

  void recompute_dual() override {
    Vector& v = spare_;
    space_.flush(v);  // the moves of a step that was cut off
    referee_.drop_running_dual();
    referee_.offer_dual(cuts_.sum_up(v));
  }

 private:
  void run_passes() {
    shrinking_.refocus();
    Vector& average = spare_;
    const auto pass = [&](Subset order, std::size_t number) {
      return sweep(std::move(order), number == 0 && gap > wide_gap && !shrinking_.is_on());
    };
    proximal_.ascend(job_.examples, visits_per_round * static_cast<double>(job_.examples.size()), pass, average);
    Vector unstretched = shrinking_.is_on() ? average : Vector();
    const double saved = stretch_if_it_pays(average);
    const Objective objective = cuts_.evaluate(average, Purpose::cut);
    const Moments sums = cuts_.end_round(average);
    if (!shrinking_.is_on() && referee_.offer_primal(objective)) {
      std::swap(best, average);
      is_best_checked = false;
    }
    const bool is_nearer = objective.found + saved < lowest_unstretched;
    level_rounds = objective.found + saved < descent * lowest_unstretched ? 0 : level_rounds + 1;
    lowest_unstretched = std::min(lowest_unstretched, objective.found + saved);

    Vector& v = spare_;
    proximal_.recover_v(v);
    const double dual = sums.gain - space_.inner(v, v) / 2;
    const bool has_better_dual = referee_.offer_running_dual(dual);
    gap = 1 - dual / objective.found;
    cuts_.suit_searches_to(gap);
    const double squared_norm = space_.inner(proximal_.w, proximal_.w);
    is_nearly_separable = sums.gain < most_gain_per_norm * squared_norm;
    proximal_.end_round(sums, squared_norm, is_nearer || has_better_dual);
    return_to_origin_if_unbeaten();
    if (shrinking_.is_check_due(gap, referee_.tolerance())) check(std::move(unstretched));
    if (referee_.is_closed()) recompute_dual();
    if (referee_.is_closed() && space_.keeps_scores() && !is_best_checked) prune_best();
  }

  /// Where the optimum is at or near w = 0, κ is so large that the centre would take thousands of passes to come back.
  void return_to_origin_if_unbeaten() {
    if (!referee_.is_origin_unbeaten() || referee_.bounds().gap() > near_origin || referee_.passes() < next_return)
      return;
    proximal_.clear_centre();
    next_return = 2 * referee_.passes();
  }

  /// Computes all the point's scores afresh, and so its true objective.
  void check(Vector point) {
    Vector& v = spare_;
    cuts_.sum_up(v);
    if (gap <= referee_.tolerance()) {
      pruning_.finish(*space_.kernel_block(), point, v, job_.options.tolerance, referee_.passes());
    } else {
      pruning_.trim(*space_.kernel_block(), point, v, job_.options.tolerance);
    }
    shrinking_.adopt_scores(point);
    const double saved = cuts_.stretch(point, gap);
    const Objective objective = cuts_.evaluate(point, Purpose::cut);
    lowest_unstretched = objective.found + saved;  // the estimates since the last check were too low
    if (referee_.offer_primal(objective)) {
      best = std::move(point);
      is_best_checked = true;
    }
    shrinking_.note_check(1 - referee_.bounds().dual / objective.found);
  }

  /// Visits the examples in a random order, and returns those that moved. To explore is to ask the oracle about each.
  Subset sweep(Subset order, bool explores) {
    const bool is_whole = order.size() == job_.examples.size();
    // Beside a dear move, a search costs little.
    const bool asks_oracle = explores || space_.keeps_scores();
    if (space_.keeps_scores() && !explores) std::erase_if(order, [&](std::size_t e) { return cuts_[e].empty(); });
    random_.shuffle(order);
    Subset unsettled;
    double total_gain = 0;
    WorkingSet::Scratch& scratch = cuts_.scratch();
    for (std::size_t first = 0; first < order.size();) {
      job_.problem.cancellation.check();
      const ExampleList batch = space_.next_batch(std::span(order).subspan(first));
      space_.open_batch(proximal_.w, batch);
      if (asks_oracle) cuts_.separate(proximal_.w, batch, shrinking_.is_on() ? Purpose::recombine : Purpose::cut);
      for (std::size_t i = first; i < first + batch.size(); ++i) {
        prefetch_after(order, i);
        const double gain = visit(order[i], scratch);
        total_gain += gain;
        if (gain > least_gain) unsettled.push_back(order[i]);
      }
      space_.flush(proximal_.w);
      first += batch.size();
    }
    if (space_.keeps_scores() && is_whole) {
      least_gain = worthwhile_gain * total_gain / static_cast<double>(job_.examples.size());
    }
    return unsettled;
  }

  /// Returns what a step on the example would add to the dual, and takes it if that is enough.
  double visit(std::size_t e, WorkingSet::Scratch& scratch) {
    WorkingSet& set = cuts_[e];
    if (set.empty()) return 0;
    scratch.scores.resize(set.entries().size());
    space_.gather(proximal_.w, e, set.entries(), scratch.scores.data());
    const double gain = set.improve({proximal_.step(), least_gain}, scratch);
    if (gain > least_gain) space_.scatter(proximal_.w, e, set.entries(), scratch.amounts.data());
    return gain;
  }

  /// A visit in random order would wait for memory three times in a row: for the set, its arrays and their rows.
  void prefetch_after(const Subset& order, std::size_t i) {
    constexpr std::size_t to_set = 9;
    constexpr std::size_t to_arrays = 5;
    constexpr std::size_t to_rows = 2;
    if (i + to_set >= order.size()) return;
    prefetch(&cuts_[order[i + to_set]], 1);
    cuts_[order[i + to_arrays]].prefetch_arrays();
    space_.prefetch_rows(order[i + to_rows], cuts_[order[i + to_rows]].entries());
  }

  /// Unless scores are free, a stretch that saves little is not tried again for ever more rounds.
  double stretch_if_it_pays(Vector& point) {
    if (referee_.passes() < next_stretch || !(is_nearly_separable || space_.keeps_scores())) return 0;
    const double saved = cuts_.stretch(point, gap);
    const bool has_paid =
        saved > worthwhile_stretch * (referee_.bounds().primal - referee_.bounds().dual) || space_.keeps_scores();
    next_stretch = has_paid ? 0 : stretch_backoff * (referee_.passes() + 1);
    return saved;
  }

  /// Drops the rows that the dual does not use. It follows an audit, which has left Σ α a in the spare vector.
  void prune_best() {
    const Vector& v = spare_;
    Vector model = best;
    pruning_.finish(*space_.kernel_block(), model, v, job_.options.tolerance, referee_.passes());
    cuts_.stretch(model, gap);
    const Objective objective = cuts_.evaluate(model, Purpose::cut);
    referee_.replace_primal(objective);
    // Training may be cut off before it has mended a spoilt model, so the better one is kept until then.
    const bool is_spoilt = 1 - referee_.bounds().dual / objective.found > spoilt_gap * referee_.tolerance();
    if (!is_spoilt) best = std::move(model);
  }

  const Job& job_;
  Space& space_;
  Referee& referee_;
  Random random_;
  Vector spare_ = space_.zero();  // holds nothing between the steps that borrow it, since w may be large
  Cuts cuts_;
  DenseRounds dense_;
  ProximalPoint proximal_;
  Shrinking shrinking_;
  Pruning pruning_;
};

std::unique_ptr<ConvexSolver> make_n_slack(const Job& job, Space& space, Referee& referee) {
  return std::make_unique<NSlack>(job, space, referee);
}

}  // namespace

extern const Solver n_slack_solver{.name = "n-slack", .make = make_n_slack, .takes_squared_penalty = true};

}  // namespace ssvm
