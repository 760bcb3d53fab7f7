// The LP-relaxed problem (Finley and Joachims, 2008): each slack is a maximum over the local polytope, and no oracle is
// asked. With a distribution μ for each part and each edge, its dual is
//
//     maximise  Σ Cᵢ E[Δ] − ½‖v‖²,   v = Σ Cᵢ (Ψ(truth) − E[Ψ]),   where each edge's μ agrees with its two parts'.
//
// Passes improve one factor's μ at a time (Meshi, Srebro and Hazan, 2015). Agreement is left to an augmented
// Lagrangian, whose multipliers are the messages of search/factors.hpp. The passes keep
//
//     messages = their centre + ρ · disagreement,   w = its centre + σ · (v − its centre),
//
// and after each pass both centres move up. Any w and messages give an upper bound. A lower one comes from rounding
// each edge's μ until it agrees.
#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "learners/referee.hpp"
#include "learners/relaxed/marginals.hpp"
#include "learners/solver.hpp"
#include "scoring/l1.hpp"
#include "scoring/score_errors.hpp"
#include "support/random.hpp"

namespace ssvm {
namespace {

constexpr std::size_t passes_between_renewals = 8;
/// The iterates circle the optimum, and their mean is far nearer to it. A new mean is begun, and ρ is chosen anew, once
/// the last one spans this share of all the passes.
constexpr double share_of_mean = 0.3;
/// The bounds are computed in every so many rounds.
constexpr std::size_t rounds_per_bound = 3;
/// σ is set so that w has this share of a step's curvature beside a message's, unless σ would pass 1.
constexpr double share_of_w = 0.4;
/// Where the data are nearly separable, a w that is a little longer pays for less slack. These are the factors tried.
constexpr std::array stretches{1.0, 1.0001, 1.0002, 1.0004, 1.0008, 1.0016, 1.004, 1.01, 1.025, 1.06, 1.15, 1.4};
using ByStretch = std::array<double, stretches.size()>;
/// Factors are visited in runs of so many neighbours, which lie together in memory.
constexpr std::size_t factors_per_run = 32;

/// One of the two things that the passes move.
struct Iterate {
  explicit Iterate(std::size_t size) : now(size), centre(size), sum(size) {}

  void serialize(Archive& archive) { archive(now, centre, sum); }

  /// Adds the point to the sum, and makes it the centre. It goes on by this share of its distance from the old one.
  void move_centre(double share) {
    for (std::size_t k = 0; k < now.size(); ++k) {
      sum[k] += now[k];
      const double distance = now[k] - std::exchange(centre[k], now[k]);
      now[k] += share * distance;
    }
  }

  void scale_distance(double factor) { axpby(1 - factor, centre, factor, now); }

  Vector mean_of(std::size_t passes) const {
    Vector mean = sum;
    scale(1 / static_cast<double>(passes), mean);
    return mean;
  }

  Vector now, centre, sum;
};

class RelaxedSolver final : public ConvexSolver {
 public:
  RelaxedSolver(const Job& job, Space& space, Referee& referee)
      : job_(job), space_(space), referee_(referee), marginals_(job.examples.size()), random_(job.options.seed) {
    for (const std::size_t e : job.examples) {
      const Shape& shape = job.problem.examples[e].shape;
      message_start_.push_back(message_start_.back() + 2 * shape.edge_count * shape.states);
    }
    w_ = Iterate(space.size());
    messages_ = Iterate(message_start_.back());
    best = space.zero();
    best_messages_ = messages_.now;
    last_mean_ = messages_.now;
  }

  void begin(const Weights* start) override {
    each_example(w_.now, messages_.now, [&](std::size_t i, ScoredExample& example, Factors& /*factors*/) {
      marginals_[i] = ExampleMarginals(job_.examples[i], example.task());
    });
    offer_primal(w_.now, messages_.now);
    if (start != nullptr) offer_primal(space_.vector_of(*start, job_.examples), messages_.now);
    renew();
    // A message should move by about a part's loss when all the probability does.
    double parts = 0;
    for (const std::size_t e : job_.examples)
      parts += job_.cost(e) * static_cast<double>(job_.problem.examples[e].shape.parts);
    set_penalty(referee_.objective_at_origin() > 0 ? referee_.objective_at_origin() / parts : 1);
  }

  void step() override {
    std::vector<Run> runs = runs_with_choices();
    for (std::size_t pass = 0; pass < passes_between_renewals; ++pass) {
      run_pass(runs);
      l1_.improve(state_.sigma, w_.now);
      w_.move_centre(1 - state_.sigma);
      messages_.move_centre(1);
    }
    state_.passes += passes_between_renewals;
    state_.summed += passes_between_renewals;
    renew();
    const bool is_mean_long = static_cast<double>(state_.summed) >= share_of_mean * static_cast<double>(state_.passes);
    if (!is_mean_long && state_.passes % (rounds_per_bound * passes_between_renewals) != 0) return;
    const Vector mean = messages_.mean_of(state_.summed);
    offer_primal(w_.mean_of(state_.summed), mean);
    offer_dual();
    if (is_mean_long) begin_mean(mean);
  }

  void update_truths(std::span<const TruthMove> moves) override {
    for (const auto& [e, difference] : moves) add_to(w_.now, e, difference, -state_.sigma * job_.cost(e));
    space_.flush(w_.now);
    offer_primal(best, best_messages_);
  }

  void serialize(Archive& archive) override {
    archive(marginals_, w_, l1_, messages_, best, best_messages_, last_mean_, state_, random_);
  }

  Weights model() override { return space_.weights(best); }
  std::span<const double> messages(std::size_t i) const override { return messages_of(best_messages_, i); }

 private:
  struct Run {
    std::size_t i, first_factor;
  };
  struct State {
    double rho = 0, sigma = 0;
    std::size_t passes = 0, summed = 0;
  };

  std::span<const double> messages_of(const Vector& all, std::size_t i) const {
    return {all.data() + message_start_[i], message_start_[i + 1] - message_start_[i]};
  }

  /// On all cores.
  template <class Visit>
  void each_example(const Vector& w, const Vector& messages, const Visit& visit) {
    const std::size_t count = job_.examples.size();
    parallel_ranges(count, search_grain(count), [&](std::size_t begin, std::size_t end) {
      ScoredExample example(job_.problem);
      Factors factors;
      SpaceScratch scratch;
      for (std::size_t i = begin; i < end; ++i) {
        job_.problem.cancellation.check();
        example.load(job_.examples[i], space_.scores(w, job_.examples[i], scratch));
        factors.load(example, messages_of(messages, i));
        visit(i, example, factors);
      }
    });
  }

  void renew() {
    each_example(w_.now, messages_.now, [&](std::size_t i, ScoredExample& example, Factors& factors) {
      marginals_[i].renew(example, factors, space_);
    });
    referee_.count_pass();
  }

  std::vector<Run> runs_with_choices() const {
    std::vector<Run> runs;
    for (std::size_t i = 0; i < marginals_.size(); ++i) {
      std::size_t factor = 0;
      while (factor < marginals_[i].factor_count()) {
        if (marginals_[i].has_choice(factor)) {
          runs.push_back({i, factor});
          factor += factors_per_run;
        } else {
          ++factor;
        }
      }
    }
    return runs;
  }

  void run_pass(std::vector<Run>& runs) {
    job_.problem.cancellation.check();
    random_.shuffle(runs);
    if (space_.kernel_block() == nullptr) return visit(runs);
    // A kernel's scores follow the moves only within one batch of examples.
    std::vector<std::vector<Run>> by_example(job_.problem.examples.size());
    for (const Run& run : runs) by_example[job_.examples[run.i]].push_back(run);
    Subset order = job_.examples;
    random_.shuffle(order);
    for (ExampleList rest = order; !rest.empty();) {
      const ExampleList batch = space_.next_batch(rest);
      space_.open_batch(w_.now, batch);
      for (const std::size_t e : batch) visit(by_example[e]);
      space_.flush(w_.now);
      rest = rest.subspan(batch.size());
    }
  }

  void visit(std::span<const Run> runs) {
    for (const auto& [i, first] : runs) {
      ExampleMarginals& own = marginals_[i];
      const ExampleMarginals::Steps steps{state_.sigma * job_.cost(job_.examples[i]), state_.rho};
      double* const messages = messages_.now.data() + message_start_[i];
      for (std::size_t factor = first; factor < std::min(first + factors_per_run, own.factor_count()); ++factor) {
        if (own.has_choice(factor)) own.improve(factor, steps, space_, w_.now, messages, scratch_);
      }
    }
  }

  /// When w and the messages grow by a factor, so does each violation, but for its loss.
  static ByStretch slack_by_stretch(Factors& factors) {
    ByStretch sums{};
    for (std::size_t factor = 0; factor < factors.count(); ++factor) {
      const std::span<const double> violations = factors.violations(factor);
      ByStretch worst{};
      for (std::size_t state = 0; state < violations.size(); ++state) {
        if (violations[state] <= 0) continue;
        const double loss = factors.loss(factor, state);
        for (std::size_t k = 0; k < worst.size(); ++k)
          worst[k] = std::max(worst[k], loss + stretches[k] * (violations[state] - loss));
      }
      std::ranges::transform(sums, worst, sums.begin(), std::plus());
    }
    return sums;
  }

  void offer_primal(Vector w, Vector messages) {
    std::vector<ByStretch> slacks(job_.examples.size());
    each_example(w, messages, [&](std::size_t i, ScoredExample& /*example*/, Factors& factors) {
      slacks[i] = slack_by_stretch(factors);
    });
    referee_.count_pass();
    const Regulariser::OfMultiples regulariser_at = job_.objective.regulariser.of_multiples(space_, w);
    require_finite(regulariser_at(1));
    ByStretch objectives{};
    for (std::size_t k = 0; k < objectives.size(); ++k) {
      objectives[k] = regulariser_at(stretches[k]);
      for (std::size_t i = 0; i < slacks.size(); ++i) objectives[k] += job_.cost(job_.examples[i]) * slacks[i][k];
    }
    const std::size_t k = std::ranges::min_element(objectives) - objectives.begin();
    if (!referee_.offer_primal({objectives[k], objectives[k]})) return;
    best = std::move(w);
    best_messages_ = std::move(messages);
    scale(stretches[k], best);
    scale(stretches[k], best_messages_);
  }

  void add_to(Vector& w, std::size_t e, const Constraint& constraint, double factor) {
    std::vector<double> amounts = constraint.coefficients;
    for (double& amount : amounts) amount *= factor;
    space_.scatter(w, e, constraint.entries, amounts.data());
  }

  /// Any mean of the rounded point and the truth is feasible too, and the best of them is taken.
  void offer_dual() {
    std::vector<Constraint> constraints(job_.examples.size());
    parallel_ranges(constraints.size(), search_grain(constraints.size()), [&](std::size_t begin, std::size_t end) {
      ScoredExample example(job_.problem);
      for (std::size_t i = begin; i < end; ++i) {
        example.select(job_.examples[i]);
        marginals_[i].constraint(example, constraints[i]);
      }
    });
    Vector v = space_.zero();
    double gain = 0;
    double norm_bound = 0;
    std::size_t factors = 0;
    for (std::size_t i = 0; i < constraints.size(); ++i) {
      const double c = job_.cost(job_.examples[i]);
      add_to(v, job_.examples[i], constraints[i], c);
      gain += c * constraints[i].offset;
      norm_bound += c * marginals_[i].norm_bound();
      factors += marginals_[i].factor_count();
    }
    space_.flush(v);
    soft_threshold(space_.thresholds(), v);
    const double squared_norm = space_.inner(v, v);
    const double share = gain < squared_norm ? gain / squared_norm : 1;
    referee_.expect_rounding(share * (space_.rounding(share * norm_bound, share * share * squared_norm) * norm_bound +
                                      epsilon * error_growth(factors) * gain));
    referee_.offer_dual(share * gain - share * share * squared_norm / 2);
  }

  /// ρ goes halfway, on a log scale, to how far the messages have moved over how far μ has. That is the primal weight
  /// of Applegate and others (2021).
  void begin_mean(const Vector& mean) {
    axpby(1, mean, -1, last_mean_);
    const double of_messages = dot(last_mean_.data(), last_mean_.data(), last_mean_.size());
    double of_marginals = 0;
    for (ExampleMarginals& own : marginals_) of_marginals += own.squared_distance_from_mark();
    if (of_messages > 0 && of_marginals > 0) set_penalty(std::sqrt(state_.rho * std::sqrt(of_messages / of_marginals)));

    last_mean_ = mean;
    std::ranges::fill(w_.sum, 0);
    std::ranges::fill(messages_.sum, 0);
    state_.summed = 0;
  }

  void set_penalty(double rho) {
    double curvature = 0;
    for (std::size_t i = 0; i < marginals_.size(); ++i)
      curvature +=
          job_.cost(job_.examples[i]) * marginals_[i].mean_squared_norm() / static_cast<double>(marginals_.size());
    const double sigma = std::min(share_of_w * rho / curvature, 1.0);
    if (state_.rho > 0) {
      messages_.scale_distance(rho / state_.rho);
      w_.scale_distance(sigma / state_.sigma);
    }
    state_.rho = rho;
    state_.sigma = sigma;
  }

  const Job& job_;
  Space& space_;
  Referee& referee_;
  Starts message_start_{0};  // as in Job::examples
  std::vector<ExampleMarginals> marginals_;
  Iterate w_{0}, messages_{0};
  L1Duals l1_{space_.thresholds()};
  Vector best_messages_;  // those of `best`
  Vector last_mean_;      // of the messages
  State state_;
  Random random_;
  ExampleMarginals::Scratch scratch_;
};

std::unique_ptr<ConvexSolver> make_relaxed(const Job& job, Space& space, Referee& referee) {
  return std::make_unique<RelaxedSolver>(job, space, referee);
}

}  // namespace

const Solver relaxed_solver{.name = "relaxed", .make = make_relaxed, .form = Surrogate::Form::relaxed_hinge};

}  // namespace ssvm
