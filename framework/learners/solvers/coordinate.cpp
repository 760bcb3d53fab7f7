// Dual coordinate ascent (Hsieh, Chang, Lin, Keerthi and Sundararajan, 2008), for a linear model whose scores each have
// a hinge of their own. Each column is then a problem by itself, with the dual
//
//     maximise  Σ gᵢ(βᵢ) − ½‖Σ βᵢ xᵢ‖²,   lowᵢ ≤ βᵢ ≤ highᵢ,
//
// where gᵢ is linear on each side of 0. Tiles of columns are solved in parallel, each with a proximal term.
#include "learners/solver.hpp"
#include "learners/solvers/tile.hpp"
#include "scoring/kernels/kernel_basis.hpp"
#include "support/parallel.hpp"

namespace ssvm {
namespace {

/// A tile rests while its relative gap is under this share of the whole problem's.
constexpr double resting_gap = 0.5;

/// Ψ puts the row in the column of each part that is on, so a part's loss is its cost less its margin.
void fill_hinges_of_parts(ScoredExample& example, double c, std::span<Hinge> hinges) {
  const Case task = example.task();
  if (task.parts != hinges.size() || task.states != 2 || task.example.rows.count != 1)
    example.problem().features.blame("SSVM_OWN_COLUMNS needs one row, and a part of two states for each column");
  const Table losses(example.loss_table(SSVM_PER_PART));
  for (std::size_t part = 0; part < task.parts; ++part) {
    const bool is_on = task.truth[part] == 1;
    hinges[part] = is_on ? Hinge{.high = c, .floor = losses(part, 0)} : Hinge{.low = -c, .ceiling = -losses(part, 1)};
  }
}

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

class Coordinate final : public ConvexSolver {
 public:
  Coordinate(const Job& job, Referee& referee)
      : job_(job),
        referee_(referee),
        columns_(job.problem.features.layout().input.columns),
        width_(std::min<std::size_t>(columns_, SSVM_LANES)),
        problem_{job, {job.problem.examples.inputs().input, width_, job.options.intercept != Intercept::none}, {}, {}},
        tiles_((columns_ + width_ - 1) / width_) {
    problem_.has_free_intercept = job.options.intercept == Intercept::free;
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
  }

  void serialize(Archive& archive) override {
    for (const std::unique_ptr<ColumnTile>& tile : tiles_) archive(*tile);
  }

  Weights model() override {
    Weights all = zero_weights(columns_);
    for (std::size_t t = 0; t < tiles_.size(); ++t) {
      Weights own;
      own.input = problem_.block.export_to(tiles_[t]->record().w.data(), own);
      copy_columns(own.input, 0, all.input, t * width_);
      copy_columns(own.intercept, 0, all.intercept, t * width_);
    }
    if (problem_.has_free_intercept) return with_intercept(std::move(all), tiles_.front()->record().intercept);
    if (job_.options.intercept == Intercept::none) all.intercept = {};
    return all;
  }

 private:
  struct Totals {
    Estimate primal;
    double dual = 0;
    double rounding = 0;
  };

  template <class Body>
  void for_each_tile(const Body& body) {
    parallel_jobs(tiles_.size(), body);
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
      if (job_.problem.features.has(SSVM_FREE_INTERCEPT)) {
        hinges.front() = job_.objective.surrogate->hinge_of(example, job_.cost(e));
      } else {
        fill_hinges_of_parts(example, job_.cost(e), hinges);
      }
      const Hinge& usual = problem_.usual.emplace_back(most_usual(hinges));
      problem_.norms.push_back(problem_.block.norm_of(e, {}));
      for (std::size_t c = 0; c < columns_; ++c) {
        if (hinges[c] != usual)
          exceptions[c / width_].push_back({i, static_cast<std::uint32_t>(c % width_), hinges[c]});
      }
    }
    return exceptions;
  }

  Totals add_up() const {
    Totals totals;
    for (const std::unique_ptr<ColumnTile>& tile : tiles_) {
      const ColumnTile::Record& record = tile->record();
      const double rounding = problem_.block.rounding(record.norm_bound, std::sqrt(record.squared_norm));
      totals.primal.found += record.primal.found;
      totals.primal.bound += record.primal.bound;

      totals.dual += record.dual;
      totals.rounding += rounding * record.norm_bound + record.cancelled;
    }
    return totals;
  }

  void offer_bounds() {
    const Totals totals = add_up();
    referee_.count_pass();
    referee_.expect_rounding(totals.rounding);
    referee_.offer_primal(totals.primal);
    referee_.offer_dual(totals.dual);
  }

  const Job& job_;

  Referee& referee_;
  std::size_t columns_, width_;  // of the model, and of a tile
  TiledProblem problem_;
  std::vector<std::unique_ptr<ColumnTile>> tiles_;
};

std::unique_ptr<ConvexSolver> make_coordinate(const Job& job, Space& /*space*/, Referee& referee) {
  constexpr double visits_per_step = 5;  // of each example, with those that measure
  const Examples& all = job.problem.examples;
  const double cost_of_step =
      visits_per_step * static_cast<double>(job.examples.size()) * cost_of_visit(all.inputs().input.rows, all.size());
  return with_dense_finish(std::make_unique<Coordinate>(job, referee), cost_of_step, job, referee);
}

/// Whether each score of a linear model has a hinge of its own.
bool has_own_hinges(const SolverChoice& choice) {
  if (!choice.options.is_linear() || choice.examples.is_latent()) return false;
  if (choice.features.has(SSVM_FREE_INTERCEPT)) return true;
  const bool is_sum_over_parts = choice.loss.loss_table.per_part != nullptr && choice.loss.loss_table.is_signed == 0;
  return choice.features.has(SSVM_OWN_COLUMNS) && is_sum_over_parts && choice.rescaling == SSVM_MARGIN;
}

const char* why_not_coordinate(const SolverChoice& choice) {
  if (has_own_hinges(choice)) return nullptr;
  return "linear models of two classes, of numbers, or of label sets with no pairs, margin rescaling and a loss for "
         "each label";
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
  if (choice.options.penalty == Penalty::squared) return false;
  if (choice.options.intercept != Intercept::free)
    return choice.features.has(SSVM_OWN_COLUMNS) && !choice.is_oracle_named;
  // smo takes time quadratic in the examples, but does not mind where they lie.
  constexpr std::size_t most_for_smo = 5000;
  return choice.examples.size() > most_for_smo && !lie_far_from_origin(choice.examples.inputs().input.rows);
}

}  // namespace

const Solver coordinate_solver{.name = "coordinate",
                               .make = make_coordinate,
                               .why_not = why_not_coordinate,
                               .is_preferred = prefers_coordinate,
                               .takes_free_intercept = true};

}  // namespace ssvm
