// Block-coordinate Frank-Wolfe with weighted averaging (Lacoste-Julien, Jaggi, Schmidt and Pletscher, 2013). It solves
// the dual of n-slack, but keeps of each example only the sums Σ α a and Σ α b over its constraints:
//
//     maximise  Σ α b − ½‖w‖²,   w = Σ α a,   α ≥ 0,   Σⱼ αᵢⱼ = Cᵢ for each example i.
//
// A visit asks the oracle for the example's most violated constraint, and moves α towards it by an exact line search.
// The model is the mean of the iterates, in which the k-th has the weight k.
#include "learners/referee.hpp"
#include "learners/solver.hpp"
#include "support/random.hpp"

namespace ssvm {
namespace {

/// The gap is measured once the passes have grown by this share, and after so many at the latest.
constexpr double growth_between_gaps = 0.25;
constexpr double most_passes_between_gaps = 10;

/// A sum of multiples of one example's constraints.
struct Combination : Constraint {
  void serialize(Archive& archive) { archive(offset, entries, coefficients); }
};

/// a·x + b·y.
Combination combined(double a, const Constraint& x, double b, const Constraint& y) {
  Combination sum;
  sum.offset = a * x.offset + b * y.offset;
  std::ranges::set_union(x.entries, y.entries, std::back_inserter(sum.entries));
  sum.coefficients.resize(sum.entries.size());
  for (std::size_t k = 0, i = 0, j = 0; k < sum.entries.size(); ++k) {
    if (i < x.entries.size() && x.entries[i] == sum.entries[k]) sum.coefficients[k] += a * x.coefficients[i++];
    if (j < y.entries.size() && y.entries[j] == sum.entries[k]) sum.coefficients[k] += b * y.coefficients[j++];
  }
  return sum;
}

class FrankWolfe final : public ConvexSolver {
 public:
  FrankWolfe(const Job& job, Space& space, Referee& referee)
      : job_(job),
        space_(space),
        referee_(referee),
        separators_(job.problem),
        random_(job.options.seed),
        sums_(job.problem.examples.size()) {
    best = space.zero();
  }

  void begin(const Weights* start) override {
    offer_primal(space_.zero());
    if (start != nullptr) offer_primal(space_.vector_of(*start, job_.examples));
  }

  void step() override {
    const double passes = std::clamp(growth_between_gaps * referee_.passes(), 1.0, most_passes_between_gaps);
    for (int pass = 0; pass < static_cast<int>(passes); ++pass) run_pass();
    offer_dual();
    Vector mean = w_;
    axpby(-1 / total_weight(), lag_, 1, mean);
    offer_primal(std::move(mean));
  }

  void serialize(Archive& archive) override { archive(random_, sums_, visits_, w_, lag_, best); }
  Weights model() override { return space_.weights(best); }

 private:
  /// Of all the iterates so far.
  double total_weight() const { return visits_ * (visits_ + 1) / 2; }

  void run_pass() {
    Subset order = job_.examples;
    random_.shuffle(order);
    for (ExampleList rest = order; !rest.empty();) {
      const ExampleList batch = space_.next_batch(rest);
      rest = rest.subspan(batch.size());
      std::vector<Combination> late_moves;
      space_.open_batch(w_, batch);
      for (const std::size_t e : batch) {
        late_moves.push_back(combined(total_weight(), visit(e), 0, {}));
        ++visits_;
      }
      space_.flush(w_);
      for (std::size_t i = 0; i < batch.size(); ++i) add(batch[i], late_moves[i], lag_);
      space_.flush(lag_);
    }
    referee_.count_pass();
  }

  /// Returns the move that it has made.
  Combination visit(std::size_t e) {
    const ssvm_scores scores = space_.scores(w_, e, scratch_.local());
    Separator& separator = separators_.local();
    const std::uint64_t earlier_calls = separator.oracle_calls();
    separator.load(e, scores);
    const Separation found = separator.most_violated({}, 0, 0);
    referee_.count_oracle_calls(separator.oracle_calls() - earlier_calls);
    Constraint corner;  // that of the truth is 0
    if (found.is_new) separator.constraint(found, corner);
    const Combination direction = combined(job_.cost(e), corner, -1, sums_[e]);
    const double slope = direction.violation(scores);
    if (!(slope > 0)) return {};
    Combination move = combined(std::min(slope / squared_norm(e, direction), 1.0), direction, 0, {});
    sums_[e] = combined(1, sums_[e], 1, move);
    add(e, move, w_);
    return move;
  }

  void add(std::size_t e, const Constraint& sum, Vector& to) {
    space_.scatter(to, e, sum.entries, sum.coefficients.data());
  }

  double squared_norm(std::size_t e, const Constraint& sum) {
    std::vector<double> products(sum.entries.size());
    space_.products(e, sum.entries, sum.coefficients.data(), products.data(), scratch_.local());
    return std::max(dot(sum.coefficients.data(), products.data(), products.size()), 0.0);
  }

  /// Sums w afresh, since it drifts.
  void offer_dual() {
    std::ranges::fill(w_, 0);
    double gain = 0;
    double norm_bound = 0;
    double block_norms = 0;
    for (const std::size_t e : job_.examples) {
      add(e, sums_[e], w_);
      gain += sums_[e].offset;
      norm_bound += space_.norm_bound(e, sums_[e].entries, sums_[e].coefficients.data());
      block_norms += squared_norm(e, sums_[e]);
    }
    space_.flush(w_);
    referee_.expect_rounding(space_.rounding(norm_bound, space_.inner(w_, w_)) * norm_bound);
    referee_.note_block_norms(block_norms / 2);
    referee_.offer_dual(gain - job_.objective.regulariser.conjugate(space_, w_));
  }

  void offer_primal(Vector point) {
    std::vector<Separation> slacks(job_.examples.size());
    std::atomic<std::uint64_t> calls = 0;
    parallel_ranges(slacks.size(), search_grain(slacks.size()), [&](std::size_t begin, std::size_t end) {
      Separator& separator = separators_.local();
      const std::uint64_t earlier_calls = separator.oracle_calls();
      for (std::size_t i = begin; i < end; ++i) {
        separator.load(job_.examples[i], space_.scores(point, job_.examples[i], scratch_.local()));
        slacks[i] = separator.most_violated({}, 0, 0);
      }
      calls += separator.oracle_calls() - earlier_calls;
    });
    referee_.count_oracle_calls(calls);
    referee_.count_pass();
    const double of_weights = job_.objective.regulariser.value(space_, point);
    Estimate objective{of_weights, of_weights};
    for (std::size_t i = 0; i < slacks.size(); ++i) {
      objective.found += job_.cost(job_.examples[i]) * slacks[i].violation;
      objective.bound += job_.cost(job_.examples[i]) * slacks[i].bound;
    }
    if (referee_.offer_primal(objective)) best = std::move(point);
  }

  const Job& job_;
  Space& space_;
  Referee& referee_;
  Separators separators_;
  PerThread<SpaceScratch> scratch_;
  Random random_;
  std::vector<Combination> sums_;  // by example
  double visits_ = 0;
  Vector w_ = space_.zero();
  Vector lag_ = space_.zero();  // of the mean behind w, times the total weight: each move by the weight before it
};

std::unique_ptr<ConvexSolver> make_frank_wolfe(const Job& job, Space& space, Referee& referee) {
  return std::make_unique<FrankWolfe>(job, space, referee);
}

const char* why_not_frank_wolfe(const SolverChoice& choice) {
  return choice.examples.is_latent() ? "problems with no hidden states and no unknown labels" : nullptr;
}

}  // namespace

const Solver frank_wolfe_solver{.name = "frank-wolfe",
                                .make = make_frank_wolfe,
                                .why_not = why_not_frank_wolfe,
                                .asks_oracle = true,
                                .is_baseline = true};

}  // namespace ssvm
