// Dual coordinate ascent (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008), for a linear model whose scores each have
// a hinge of their own. Each column is then a problem by itself, with the dual
//
//     maximise  Σ gᵢ(βᵢ) − ½‖Σ βᵢ xᵢ‖²,   lowᵢ ≤ βᵢ ≤ highᵢ,
//
// where gᵢ is linear on each side of 0, or quadratic under the squared penalty. Tiles of columns are solved in
// parallel, each with a proximal term.
#include "learners/newton/handover.hpp"
#include "learners/newton/repair.hpp"
#include "learners/solver.hpp"
#include "learners/solvers/newton.hpp"
#include "learners/solvers/tile.hpp"
#include "scoring/kernels/kernel_basis.hpp"
#include "support/parallel.hpp"

namespace ssvm {
namespace {

/// A tile rests while its relative gap is under this share of the whole problem's.
constexpr double resting_gap = 0.5;

/// The one that more than half of them equal, if there is such (Boyer and Moore's vote).
Hinge most_usual(std::span<const Hinge> hinges) {
  Hinge leader;
  std::size_t lead = 0;
  for (const Hinge& hinge : hinges) {
    if (lead == 0) leader = hinge;
    lead = hinge == leader ? lead + 1 : lead - 1;
  }
  return leader;
}

/// Copies as many columns as both have.
void copy_columns(const Matrix& source, std::size_t from, Matrix& target, std::size_t to) {
  const std::size_t count = std::min(source.columns - from, target.columns - to);
  for (std::size_t r = 0; r < std::min(source.rows, target.rows); ++r) {
    for (std::size_t c = 0; c < count; ++c) target(r, to + c) = source(r, from + c);
  }
}

/// In multiplications.
double work_of_round(const Job& job) {
  constexpr double visits = 5;  // of each example, with those that measure
  const Examples& all = job.problem.examples;
  const double tiles = cache_lines(job.problem.features.layout().input.columns);
  return visits * tiles * static_cast<double>(job.examples.size()) * cost_of_visit(all.inputs().input.rows, all.size());
}

class Coordinate final : public ConvexSolver {
 public:
  Coordinate(const Job& job, Referee& referee)
      : job_(job),
        referee_(referee),
        columns_(job.problem.features.layout().input.columns),
        width_(std::min<std::size_t>(columns_, SSVM_LANES)),
        problem_{job,
                 {job.problem.examples.inputs().input, width_, job.options.intercept != Intercept::none,
                  job.options.l1_factor()},
                 {},
                 {}},
        tiles_((columns_ + width_ - 1) / width_) {
    problem_.has_free_intercept = job.options.intercept == Intercept::free;
    problem_.scaled = problem_.block.scale_heavy_columns(problem_.has_free_intercept);
    problem_.thresholds = problem_.block.thresholds();
    std::vector<std::vector<ColumnTile::Exception>> exceptions = read_hinges();
    for_each_tile([&](std::size_t t) {
      const std::size_t columns = std::min(width_, columns_ - t * width_);
      tiles_[t] = std::make_unique<ColumnTile>(problem_, columns, std::move(exceptions[t]), job.options.seed + t);
    });
  }

  void begin(const Weights* start) override {
    offer_bounds();
    if (start == nullptr) return;
    for_each_tile([&](std::size_t t) {
      Weights own = zero_weights(width_);
      copy_columns(start->input, t * width_, own.input, 0);
      copy_columns(start->intercept, t * width_, own.intercept, 0);
      Vector w(problem_.block.size());
      problem_.block.import_from(own.input, own, job_.examples, w.data());
      tiles_[t]->offer(std::move(w));
    });
    offer_bounds();
  }

  void step() override {
    const Totals totals = add_up();
    const double gap = 1 - totals.dual / totals.primal.found;
    for_each_tile([&](std::size_t t) {
      const ColumnTile::Record& record = tiles_[t]->record();
      const bool rests = record.primal.found - record.dual < resting_gap * gap * record.primal.found;
      if (!rests) tiles_[t]->run_round();
    });
    offer_bounds();
    if (!problem_.scaled.empty()) repair_dual_if_due();
  }

  void serialize(Archive& archive) override {
    for (const std::unique_ptr<ColumnTile>& tile : tiles_) archive(*tile);
    archive(repairs_);
  }

  Weights model() override {
    Weights all = zero_weights(columns_);
    for (std::size_t t = 0; t < tiles_.size(); ++t) {
      Vector w = tiles_[t]->record().w;
      if (problem_.has_free_intercept) w.back() = tiles_[t]->record().intercept;
      Weights own;
      own.input = problem_.block.export_to(w.data(), own);
      copy_columns(own.input, 0, all.input, t * width_);
      copy_columns(own.intercept, 0, all.intercept, t * width_);
    }
    if (job_.options.intercept == Intercept::none) all.intercept = {};
    return all;
  }

 private:
  struct Totals {
    Estimate primal;
    double dual = 0;
    double rounding = 0;
    double block_norms = 0;
    LaggingDual latest_dual;
  };

  template <class Body>
  void for_each_tile(const Body& body) {
    parallel_parts(tiles_.size(), body);
  }

  Weights zero_weights(std::size_t columns) const {
    Weights weights;
    weights.input = Matrix(job_.problem.examples.inputs().input.width(), columns);
    weights.intercept = Matrix(1, columns);
    return weights;
  }

  /// Fills the shared problem, and returns each tile's exceptions.
  std::vector<std::vector<ColumnTile::Exception>> read_hinges() {
    std::vector<std::vector<ColumnTile::Exception>> exceptions(tiles_.size());
    std::vector<Hinge> hinges(columns_);
    ScoredExample example(job_.problem);
    for (std::uint32_t i = 0; i < job_.examples.size(); ++i) {
      const std::size_t e = job_.examples[i];
      example.select(e);
      fill_hinges(example, *job_.objective.surrogate, job_.cost(e), hinges);
      if (job_.options.penalty == Penalty::squared) hinges.front() = hinges.front().squared(job_.cost(e));
      const Hinge& usual = problem_.usual.emplace_back(most_usual(hinges));
      problem_.norms.push_back(problem_.block.norm_of(e, {}));
      for (std::size_t c = 0; c < columns_; ++c) {
        if (hinges[c] != usual)
          exceptions[c / width_].push_back({i, static_cast<std::uint32_t>(c % width_), hinges[c]});
      }
    }
    return exceptions;
  }

  void repair_dual_if_due() {
    const WeightTable heavy = problem_.block.heavy_table();
    const auto hinges = static_cast<double>(job_.examples.size());  // that have weight, in a tile
    const double of_step =
        static_cast<double>(tiles_.size()) * work_of_step({&heavy, 1}, hinges, static_cast<double>(heavy.rows));
    if (!repairs_.is_due(referee_, add_up().latest_dual, work_of_round(job_), of_step)) return;
    const double wanted_gap = referee_.closing_gap() / static_cast<double>(tiles_.size());
    for_each_tile([&](std::size_t t) { tiles_[t]->repair_dual(wanted_gap); });
    offer_dual(add_up());
  }

  Totals add_up() const {
    Totals totals;
    for (const std::unique_ptr<ColumnTile>& tile : tiles_) {
      const ColumnTile::Record& record = tile->record();
      const double rounding = problem_.block.rounding(record.norm_bound, std::sqrt(record.squared_norm));
      totals.primal.found += record.primal.found;
      totals.primal.bound += record.primal.bound;

      totals.dual += record.dual;
      totals.block_norms += record.block_norms;
      totals.latest_dual.hoped += tile->latest_dual().hoped;
      totals.latest_dual.lag += tile->latest_dual().lag;
      totals.rounding += rounding * record.norm_bound + record.cancelled;
    }
    return totals;
  }

  void offer_bounds() {
    const Totals totals = add_up();
    referee_.count_pass();
    offer_dual(totals);
    referee_.offer_primal(totals.primal);
  }

  void offer_dual(const Totals& totals) {
    referee_.expect_rounding(totals.rounding);
    referee_.note_block_norms(totals.block_norms / 2);
    referee_.offer_dual(totals.dual);
  }

  const Job& job_;

  Referee& referee_;
  std::size_t columns_, width_;  // of the model, and of a tile
  TiledProblem problem_;
  std::vector<std::unique_ptr<ColumnTile>> tiles_;
  RepairSchedule repairs_;
};

std::unique_ptr<ConvexSolver> make_coordinate(const Job& job, Space& /*space*/, Referee& referee) {
  return with_newton_finish(std::make_unique<Coordinate>(job, referee), work_of_round(job), job, referee);
}

const char* why_not_coordinate(const SolverChoice& choice) {
  if (has_own_hinges(choice)) return nullptr;
  return "linear models of two classes, of numbers, or of label sets with no pairs, margin rescaling, the linear "
         "penalty and a loss for each label";
}

/// Whether the mean row has nearly all of the rows' length, as raw years or readings give it.
bool lie_far_from_origin(const Rows& rows) {
  constexpr double nearly_all = 0.95;
  std::vector<double> sum(rows.width());
  double squares = 0;
  for (std::size_t r = 0; r < rows.count(); ++r) {
    const RowView row = rows[r];
    for (std::size_t k = 0; k < row.size; ++k) sum[row.column[k]] += row.value[k];
    squares += squared_norm(row);
  }
  return dot(sum.data(), sum.data(), sum.size()) > nearly_all * squares * static_cast<double>(rows.count());
}

bool prefers_coordinate(const SolverChoice& choice) {
  if (choice.options.intercept != Intercept::free)
    return choice.features.has(SSVM_OWN_COLUMNS) && !choice.is_oracle_named;
  // smo takes time quadratic in the examples, and minds heavy columns, but not where the rows lie.
  constexpr std::size_t most_for_smo = 5000;
  const Rows& rows = choice.examples.inputs().input.rows;
  if (choice.options.l1_factor() > 0 || HeavyColumns::exist(rows, Intercept::free)) return true;
  return choice.examples.size() > most_for_smo && !lie_far_from_origin(rows);
}

}  // namespace

const Solver coordinate_solver{.name = "coordinate",
                               .make = make_coordinate,
                               .why_not = why_not_coordinate,
                               .is_preferred = prefers_coordinate,
                               .takes_free_intercept = true,
                               .takes_squared_penalty = true,
                               .takes_l1 = true};

}  // namespace ssvm
