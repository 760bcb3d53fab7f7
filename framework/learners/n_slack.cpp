// The n-slack cutting-plane method (Tsochantaridis, Joachims, Hofmann and Altun, 2005), by block coordinate ascent on
//
//     maximise  Σ α b − ½‖v‖²,   v = Σ α a,   α ≥ 0,   Σⱼ αᵢⱼ ≤ Cᵢ for each example i.
//
// Where examples pull against each other, plain ascent crawls. So it runs on the problem with an extra
// κ/2 ‖w − z‖², for which w = (v + κz)/(1 + κ), and the centre z keeps following w: the proximal point method. The α
// stay feasible for the real dual, so v alone gives the lower bound.
//
// A round is a few passes over the working sets, then one pass of the oracle, on all cores, at the
// average w of those passes. That one gives both the upper bound and the next constraints.
#include <algorithm>
#include <atomic>

#include "learners/referee.hpp"
#include "learners/working_set.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace ssvm {
namespace {

/// A round makes at least this many visits per example, in passes over fewer and fewer of them.
constexpr double visits_per_round = 1.5;
constexpr std::size_t fewest_passes_per_round = 2;
constexpr std::size_t most_passes_per_round = 30;
/// A pass also streams through all of w. In units of a row's entry, that costs so much a weight, and a visit so much
/// beside its rows.
constexpr double cost_of_weight = 0.1;
constexpr double cost_of_visit = 50;
/// While the gap is wider, constraints go stale so fast that a round's first pass asks the oracle too.
constexpr double wide_gap = 0.7;
/// Where moves are dear, one must gain this share of what the mean example offers.
constexpr double worthwhile_gain = 0.2;
/// κ is this times the ratio of the examples' pulls to what is left of them.
constexpr double proximal_strength = 1.5;
/// A long search ends once its bound is within this share of the gap above its best output.
constexpr double leeway_per_gap = 0.1;
/// stretch() tries w times 1 + gap · ratioᵗ, for t from 1 below the count.
constexpr double stretch_ratio = 0.6;
constexpr std::size_t stretch_count = 12;
/// It has paid if it saved this share of the gap. If not, it waits until the passes have grown by this factor.
constexpr double worthwhile_stretch = 0.1;
constexpr double stretch_backoff = 1.5;
/// Coefficients are pruned up to this share of the tolerance. Should that spoil the proof, the next try prunes less.
constexpr double first_pruning = 0.01;
constexpr double pruning_decay = 30;
/// With weights to start from, the centre is there, and holds w near them until the α have caught up.
constexpr double first_kappa = 10;

/// What the solver has learnt of the problem's ways.
struct Pace {
  double kappa = 0;
  double gap = 1;         // relative, at the latest round
  double least_gain = 0;  // that a move must bring
  double pruning = first_pruning;
  double next_stretch = 0;               // the first pass at which to try it
  double lowest_unstretched = HUGE_VAL;  // objective
  bool recentres_every_pass = true;
};

class NSlack final : public ConvexSolver, Pace {
 public:
  NSlack(const Job& job, Space& space, Referee& referee)
      : job_(job),
        space_(space),
        referee_(referee),
        random_(job.options.seed),
        sets_(job.problem.examples.size()),
        workers_(Worker{Search(job.problem), {}, {}}),
        slacks_(sets_.size()) {
    best = space.zero();
    for (const std::size_t e : job.examples) sets_[e] = {job.cost(e), job.options.penalty == Penalty::squared};
  }

  void begin(const Weights* start) override {
    referee_.offer_primal(evaluate(best, Purpose::measure));
    if (start == nullptr) return;
    Vector given = space_.vector_of(*start, job_.examples);
    if (!referee_.offer_primal(evaluate(given, Purpose::cut))) return;
    kappa = first_kappa;
    centre_ = given;
    mix(kappa / (1 + kappa), given, 0, w_);
    best = std::move(given);
  }

  /// One round.
  void step() override {
    Vector& average = spare_;
    ascend(average);
    if (referee_.is_out_of_time()) return;
    const double saved = stretch_if_it_pays(average);
    const Objective objective = evaluate(average, Purpose::cut);
    const WorkingSet::Moments sums = end_round();
    const double rounding = space_.rounding(sums.bulk, space_.inner(average, average));
    referee_.expect_rounding({rounding, rounding * sums.bulk});
    if (referee_.offer_primal(objective)) std::swap(best, average);
    const bool is_nearer = objective.found + saved < lowest_unstretched;
    lowest_unstretched = std::min(lowest_unstretched, objective.found + saved);

    const double dual = sums.gain - squared_norm_of_v() / 2;
    const bool has_better_dual = referee_.offer_dual(dual);
    // Moving the centre so often can diverge.
    if (!is_nearer && !has_better_dual) recentres_every_pass = false;
    gap = 1 - dual / objective.found;
    recentre(balanced_kappa(sums));
    if (referee_.is_closed()) audit();
  }

  void follow(std::span<const TruthMove> moves) override {
    WorkingSet::Scratch& scratch = workers_.local().scratch;
    for (const auto& [e, difference] : moves) {
      const double weight = sets_[e].move_truth(difference, job_.problem.method.rescaling, space_, e, scratch);
      scratch.amounts = difference.coefficients;
      for (double& amount : scratch.amounts) amount *= -weight / (1 + kappa);
      space_.scatter(w_, e, difference.entries, scratch.amounts.data());
    }
    space_.flush(w_);
    lowest_unstretched = HUGE_VAL;
    referee_.offer_primal(evaluate(best, Purpose::cut));
  }

  void pass_through(Archive& archive) override {
    archive(static_cast<Pace&>(*this), random_, sets_, w_, centre_, best);
  }

 private:
  struct Worker {
    Search search;
    Constraint constraint;
    WorkingSet::Scratch scratch;
  };
  enum class Purpose : std::uint8_t { measure, cut };

  /// A round's passes over the working sets, and the average of their w.
  void ascend(Vector& average) {
    const auto examples = static_cast<double>(job_.examples.size());
    const auto entries = static_cast<double>(job_.problem.examples.inputs().input.rows.values().size());
    const double entries_per_example = entries / static_cast<double>(sets_.size());
    const double visits_per_stream =
        cost_of_weight * static_cast<double>(w_.size()) / (entries_per_example + cost_of_visit);
    Subset unsettled = job_.examples;
    double visits = 0;
    for (std::size_t pass = 0; pass < most_passes_per_round && !unsettled.empty(); ++pass) {
      if (visits >= visits_per_round * examples && pass >= fewest_passes_per_round) break;
      if (pass > 0 && recentres_every_pass) recentre(kappa);
      visits += static_cast<double>(unsettled.size()) + visits_per_stream;
      unsettled = sweep(std::move(unsettled), pass == 0 && gap > wide_gap);
      const double share = 1 / static_cast<double>(pass + 1);
      mix(share, w_, 1 - share, average);
    }
  }

  /// Visits the examples in a random order, and returns those that moved.
  Subset sweep(Subset order, bool asks_oracle) {
    random_.shuffle(order);
    Subset unsettled;
    double total_gain = 0;
    WorkingSet::Scratch& scratch = workers_.local().scratch;
    for (std::size_t first = 0; first < order.size() && !referee_.is_out_of_time();) {
      job_.problem.cancellation.check();
      const ExampleList batch = space_.next_batch(std::span(order).subspan(first));
      space_.open_batch(w_, batch);
      if (asks_oracle) separate(w_, batch, Purpose::cut);
      for (std::size_t i = first; i < first + batch.size(); ++i) {
        prefetch_after(order, i);
        const double gain = visit(order[i], scratch);
        total_gain += gain;
        if (gain > least_gain) unsettled.push_back(order[i]);
      }
      space_.flush(w_);
      first += batch.size();
    }
    if (space_.keeps_scores() && order.size() == job_.examples.size()) {
      least_gain = worthwhile_gain * total_gain / static_cast<double>(order.size());
    }
    return unsettled;
  }

  /// Returns what a step on the example would add to the dual, and takes it if that is enough.
  double visit(std::size_t e, WorkingSet::Scratch& scratch) {
    WorkingSet& set = sets_[e];
    if (set.empty()) return 0;
    scratch.scores.resize(set.entries().size());
    space_.gather(w_, e, set.entries(), scratch.scores.data());
    const double gain = set.improve({1 / (1 + kappa), least_gain}, scratch);
    if (gain > least_gain) space_.scatter(w_, e, set.entries(), scratch.amounts.data());
    return gain;
  }

  /// A visit in random order would wait for memory three times in a row: for the set, its arrays and their rows.
  void prefetch_after(const Subset& order, std::size_t i) const {
    constexpr std::size_t to_set = 9;
    constexpr std::size_t to_arrays = 5;
    constexpr std::size_t to_rows = 2;
    if (i + to_set >= order.size()) return;
    prefetch(&sets_[order[i + to_set]], 1);
    sets_[order[i + to_arrays]].prefetch_arrays();
    space_.prefetch_rows(order[i + to_rows], sets_[order[i + to_rows]].entries());
  }

  /// Where the data are nearly separable, most of the gap is margins that fall just short, and a slightly
  /// longer w mends them all. The working sets pick the factor. Returns what that saves.
  double stretch(Vector& point) {
    using Costs = std::array<double, stretch_count>;
    if (job_.options.penalty == Penalty::squared) return 0;
    Costs factors{};
    Costs objectives{};
    const double half_norm = space_.inner(point, point) / 2;
    for (std::size_t t = 0; t < stretch_count; ++t) {
      factors[t] = t == 0 ? 1 : 1 + gap * std::pow(stretch_ratio, t);
      objectives[t] = factors[t] * factors[t] * half_norm;
    }
    const auto add_slacks = [&](std::size_t e, WorkingSet::Scratch& scratch, Costs& costs) {
      scratch.scores.resize(sets_[e].entries().size());
      space_.gather(point, e, sets_[e].entries(), scratch.scores.data());
      Costs slacks{};
      sets_[e].raise_to_violations(scratch.scores.data(), factors, slacks);
      for (std::size_t t = 0; t < stretch_count; ++t) costs[t] += job_.cost(e) * slacks[t];
    };
    for (const Costs& costs : sums_by_piece<Costs>(add_slacks))
      std::ranges::transform(objectives, costs, objectives.begin(), std::plus());
    const std::size_t chosen = std::ranges::min_element(objectives) - objectives.begin();
    if (chosen > 0) scale(factors[chosen], point);
    return objectives[0] - objectives[chosen];
  }

  /// Unless scores are free, a stretch that saves little is not tried again for ever more rounds.
  double stretch_if_it_pays(Vector& point) {
    if (referee_.passes() < next_stretch) return 0;
    const double saved = stretch(point);
    const bool has_paid =
        saved > worthwhile_stretch * (referee_.bounds().primal - referee_.bounds().dual) || space_.keeps_scores();
    next_stretch = has_paid ? 0 : stretch_backoff * (referee_.passes() + 1);
    return saved;
  }

  /// From v = (1 + κ)w − κz.
  double squared_norm_of_v() {
    Vector& v = spare_;
    v = w_;
    mix(-kappa, centre_, 1 + kappa, v);
    return space_.inner(v, v);
  }

  /// κ grows as the examples' pulls cancel. The second term keeps it finite when the optimum is w = 0.
  double balanced_kappa(const WorkingSet::Moments& sums) const {
    const double remainder = space_.inner(w_, w_) + sums.squared_offsets / sums.squared_normals;
    return remainder > 0 && sums.norm > 0 ? proximal_strength * std::sqrt(sums.norm / remainder) : 0;
  }

  /// Moves the centre to w and sets κ, which moves w since v stays.
  void recentre(double new_kappa) {
    mix((1 + kappa + new_kappa) / (1 + new_kappa), w_, -kappa / (1 + new_kappa), centre_);
    std::swap(w_, centre_);
    kappa = new_kappa;
  }

  /// Replaces the bounds that were kept up step by step with bounds computed from scratch.
  void audit() {
    Vector& v = spare_;
    std::ranges::fill(v, 0);
    double gain = 0;
    std::vector<double> amounts;
    for (const std::size_t e : job_.examples) {
      gain += sets_[e].moments().gain;
      sets_[e].weighted_sum(amounts);
      space_.scatter(v, e, sets_[e].entries(), amounts.data());
    }
    space_.flush(v);
    referee_.replace_dual(gain - space_.inner(v, v) / 2);
    if (!space_.keeps_scores() || !referee_.is_closed()) return;
    // Kept scores drift, and the centre remembers, ever more faintly, rows that are no longer support vectors.
    Vector model = best;
    space_.prune(model, v, pruning * job_.options.tolerance);
    pruning /= pruning_decay;
    stretch(model);
    referee_.replace_primal(evaluate(model, Purpose::cut));
    best = std::move(model);
  }

  /// A search need not be much more exact than the model is.
  double leeway() const { return leeway_per_gap * std::clamp(gap, 0.0, 1.0); }

  Objective evaluate(const Vector& point, Purpose purpose) {
    separate(point, job_.examples, purpose);
    referee_.count_pass();
    const bool is_squared = job_.options.penalty == Penalty::squared;
    const double half_norm = space_.inner(point, point) / 2;
    Objective objective{half_norm, half_norm};
    for (const std::size_t e : job_.examples) {
      const Objective& slack = slacks_[e];
      objective.found += job_.cost(e) * (is_squared ? slack.found * slack.found : slack.found);
      objective.bound += job_.cost(e) * (is_squared ? slack.bound * slack.bound : slack.bound);
      objective.bulk += job_.cost(e) * (is_squared ? 2 * slack.found : 1) * slack.bulk;
    }
    objective.leeway = (is_squared ? 3 : 1) * leeway() * (objective.found - half_norm);
    return objective;
  }

  void separate(const Vector& point, ExampleList batch, Purpose purpose) {
    std::atomic<std::uint64_t> calls = 0;
    parallel_ranges(batch.size(), search_grain(batch.size()), [&](std::size_t begin, std::size_t end) {
      Worker& worker = workers_.local();
      const std::uint64_t earlier_calls = worker.search.oracle_calls();
      for (const std::size_t e : batch.subspan(begin, end - begin)) separate_one(point, e, purpose, worker);
      calls += worker.search.oracle_calls() - earlier_calls;
    });
    referee_.count_oracle_calls(calls);
  }

  void separate_one(const Vector& point, std::size_t e, Purpose purpose, Worker& worker) {
    WorkingSet& set = sets_[e];
    set.prefetch_arrays();
    const ssvm_scores scores = space_.scores(point, e, worker.scratch.space);
    worker.search.example().load(e, scores);
    std::vector<double>& own_scores = worker.scratch.scores;
    own_scores.clear();
    for (const Entry entry : set.entries())
      own_scores.push_back(entry.block() == flat_block ? point[entry.row()] : entry.in(scores));
    const Separation found = worker.search.most_violated(set.most_violated(own_scores.data()), leeway());
    if (found.is_new && purpose == Purpose::cut) {
      const auto add = [&](const Constraint& cut) { set.add(cut, space_, e, worker.scratch); };
      worker.search.constraint(found, worker.constraint);
      add(worker.constraint);
      worker.search.more_constraints(std::ref(add));
    }
    slacks_[e] = {found.violation, found.bound, found.violation > 0 ? set.largest_bulk() : 0};
  }

  /// Calls add(example, scratch, sum) on all cores. The pieces are fixed, so that sums do not depend on the threads.
  template <class Sum, class Add>
  std::vector<Sum> sums_by_piece(const Add& add) {
    constexpr std::size_t piece = 128;
    const Subset& examples = job_.examples;
    std::vector<Sum> sums((examples.size() + piece - 1) / piece);
    parallel_ranges(sums.size(), 2, [&](std::size_t begin, std::size_t end) {
      WorkingSet::Scratch& scratch = workers_.local().scratch;
      for (std::size_t i = begin * piece; i < std::min(end * piece, examples.size()); ++i)
        add(examples[i], scratch, sums[i / piece]);
    });
    return sums;
  }

  WorkingSet::Moments end_round() {
    const auto end = [&](std::size_t e, WorkingSet::Scratch& scratch, WorkingSet::Moments& sum) {
      sets_[e].end_round(scratch);
      sum += sets_[e].moments();
    };
    WorkingSet::Moments sums;
    for (const WorkingSet::Moments& part : sums_by_piece<WorkingSet::Moments>(end)) sums += part;
    return sums;
  }

  const Job& job_;
  Space& space_;
  Referee& referee_;
  Random random_;
  std::vector<WorkingSet> sets_;  // by example
  Vector w_ = space_.zero();
  Vector centre_ = space_.zero();
  PerThread<Worker> workers_;
  std::vector<Objective> slacks_;  // by example, at the latest search
  Vector spare_ = space_.zero();   // holds nothing between the steps that borrow it, since w may be large
};

}  // namespace

std::unique_ptr<ConvexSolver> n_slack(const Job& job, Space& space, Referee& referee) {
  return std::make_unique<NSlack>(job, space, referee);
}

}  // namespace ssvm
