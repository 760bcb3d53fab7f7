// Hundreds of seeded problems, many of them badly conditioned. Each saved model's objective is computed again from its
// weights, in 113 bits and by listing every output, with none of the product's arithmetic.
#include <cmath>
#include <set>

#include "harness/outputs.hpp"
#include "harness/trials.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

#ifdef __SIZEOF_FLOAT128__
using Real = __float128;
#else
using Real = long double;  // which has as many bits where there is no such type
#endif
using Sets = std::vector<std::string>;

/// e^x for x ≤ 0, by halving and a Taylor series.
Real exponential(Real x) {
  if (x < -200) return 0;
  int halvings = 0;
  for (; x < -0.01; ++halvings) x /= 2;
  Real sum = 1;
  Real term = 1;
  for (int k = 1; k < 14; ++k) {
    term *= x / k;
    sum += term;
  }
  for (; halvings > 0; --halvings) sum *= sum;
  return sum;
}

constexpr std::size_t most_features = 40;
using Point = std::array<Real, most_features + 1>;

Point point_of(RowView row) {
  Point point{};
  for (std::size_t k = 0; k < row.size; ++k) point.at(row.column[k]) = row.value[k];
  return point;
}

/// The model, with each sum in Real.
class ExactModel {
 public:
  explicit ExactModel(const Model& model) : weights_(model.weights), width_(model.encoding.feature_ids.size()) {
    if (!weights_.expansion) return;
    const PluginRecord& term = model.kernel_terms.at(0);
    kernel_ = term.name;
    for (const OptionValue& option : term.options) options_[option.name] = std::stod(option.text);
    for (const RowView row : views_of(weights_.expansion->support_vectors)) support_.push_back(point_of(row));
  }

  /// With no intercept.
  std::vector<Real> scores(const Point& x) const {
    std::vector<Real> sums(weights_.input.columns);
    for (std::size_t r = 0; r < weights_.input.rows; ++r) {
      const Real value = kernel_ == "linear" ? x[r] : kernel_value(support_[r], x);
      for (std::size_t c = 0; c < sums.size(); ++c) sums[c] += value * weights_.input(r, c);
    }
    return sums;
  }

  Real intercept(std::size_t column) const { return weights_.intercept.rows > 0 ? weights_.intercept(0, column) : 0; }

  Real squared_norm(bool has_penalised_intercept) const {
    Real sum = squares_of(weights_.constant) + (has_penalised_intercept ? squares_of(weights_.intercept) : 0);
    if (kernel_ == "linear") return sum + squares_of(weights_.input);
    for (std::size_t j = 0; j < support_.size(); ++j) {
      const std::vector<Real> own = scores(support_[j]);
      for (std::size_t c = 0; c < own.size(); ++c) sum += own[c] * weights_.input(j, c);
    }
    return sum;
  }

 private:
  static Real squares_of(const Matrix& matrix) {
    Real sum = 0;
    for (const Real value : matrix.values) sum += value * value;
    return sum;
  }

  Real kernel_value(const Point& a, const Point& b) const {
    Real product = 0;
    Real distance = 0;
    for (std::size_t k = 0; k < width_; ++k) {
      product += a[k] * b[k];
      distance += (a[k] - b[k]) * (a[k] - b[k]);
    }
    if (kernel_ == "rbf") return exponential(-options_.at("gamma") * distance);
    Real power = 1;
    for (unsigned k = 0; k < options_.at("degree"); ++k) power *= options_.at("gamma") * product + options_.at("coef0");
    return power;
  }

  const Weights& weights_;
  std::size_t width_;
  std::string kernel_ = "linear";
  std::map<std::string, double> options_;
  std::vector<Point> support_;
};

Real objective_of(const Trial& trial, const Model& model, double c) {
  const ExactModel exact(model);
  const Examples& examples = trial.task->train();
  const Problem problem = trial.problem(examples);
  ScoredExample example(problem);
  Real objective = exact.squared_norm(trial.options.intercept == Intercept::regularized) / 2;
  for (std::size_t e = 0; e < examples.size(); ++e) {
    example.select(e);
    std::vector<std::vector<Real>> table;
    for (const RowView row : views_of(examples.inputs().input, {&e, 1})) table.push_back(exact.scores(point_of(row)));
    const auto score = [&](ConstOutput y) {
      Real sum = 0;
      for (const auto& [block, row, column, coefficient] : example.terms(y)) {
        const bool is_input = block == SSVM_INPUT;
        sum += coefficient *
               (is_input ? table[row][column] + exact.intercept(column) : model.weights.constant(row, column));
      }
      return sum;
    };
    const Real true_score = score(example.task().truth);
    Real slack = 0;
    for (const States& y : all_outputs(example)) {
      const Real lead = score(y) - true_score;
      const Real loss = example.loss(y);
      slack = std::max(slack, trial.options.rescaling == SSVM_SLACK ? loss * (1 + lead) : loss + lead);
    }
    objective += c * (trial.options.penalty == Penalty::squared ? slack * slack : slack);
  }
  return objective;
}

struct Structure {
  const char* features;
  Sets settings;
  Sets solvers;  // those after the first `with_kernels` are for linear models alone
  std::size_t with_kernels;
};

const std::vector<Structure> structures{
    {"binary", {"objective.intercept=free"}, {"smo", "coordinate"}, 1},
    {"binary", {"objective.intercept=regularized"}, {"n-slack", "one-slack", "coordinate"}, 2},
    {"regression", {}, {"smo", "coordinate"}, 1},
    {"regression", {"objective.intercept=regularized"}, {"n-slack", "one-slack"}, 2},
    {"multiclass", {}, {"n-slack", "one-slack", "multiclass"}, 2},
    {"multiclass", {"objective.penalty=squared", "objective.intercept=none"}, {"n-slack"}, 1},
    {"multilabel", {}, {"n-slack", "coordinate"}, 1},
    {"chain", {}, {"n-slack", "one-slack"}, 2},
    {"chain", {"objective.rescaling=slack"}, {"n-slack", "one-slack"}, 2}};

/// Points that a plane nearly separates, with some columns far from the origin.
std::string random_file(Random& random, const std::string& features) {
  const std::size_t width = random.below(8) == 0 ? most_features : 2 + random.below(4);
  const double offset = std::array{0, 0, 5, 20, 100, 1000}[random.below(6)];
  const double noise = static_cast<double>(random.below(2));
  std::string text;
  for (std::size_t line = 0, lines = 10 + random.below(20); line < lines; ++line) {
    const std::size_t label = line % (features == "binary" ? 2 : 3);
    if (features == "regression") {
      text += fmt::format("{}", static_cast<double>(label) + noise * random.normal());
    } else {
      text += fmt::format("{}{}", label, features == "multilabel" && line % 2 == 0 ? ",3" : "");
    }
    if (features == "chain") text += fmt::format(" qid:{}", (line + 1) / 3);
    for (std::size_t k = 0; k < width; ++k) {
      const double signal = k == label % 2 ? 3 * static_cast<double>(label) : 0;
      text += fmt::format(" {}:{}", k + 1, (k % 2 == 0 ? offset : 0) + signal + (0.3 + noise) * random.normal());
    }
    text += '\n';
  }
  return text;
}

struct Differential : testing::TestWithParam<std::size_t> {};

TEST_P(Differential, NoPrimalIsBelowTheObjectiveOfItsModel) {
  const Structure& structure = structures[GetParam()];
  const Scratch scratch;
  Random random(GetParam());
  std::set<std::string> statuses;
  for (std::size_t draw = 0; draw < 45; ++draw) {
    const std::string kernel = std::array{"linear", "rbf", "polynomial"}[draw % 3];
    const double c = std::pow(10, random.below(8)) / 10;
    Sets sets = structure.settings;
    sets.push_back("data.train=" + scratch.write("data", random_file(random, structure.features)));
    sets.push_back(std::string("features.name=") + structure.features);
    sets.push_back("kernel.name=" + kernel);
    sets.push_back(
        "solver.name=" +
        structure.solvers[random.below(kernel == "linear" ? structure.solvers.size() : structure.with_kernels)]);
    sets.push_back(fmt::format("objective.c={}", c));
    sets.push_back(fmt::format("solver.max_passes={}", random.below(4) == 0 ? 3 : 120));
    SCOPED_TRACE(fmt::format("draw {}: {}", draw, testing::PrintToString(sets)));

    const Trial trial = plan_for(sets).trials[0];
    std::size_t reports = 0;
    const std::size_t signal_at = draw % 5 == 0 ? 2 : SIZE_MAX;
    const Fit fit = trial.fit({.on_progress = [&](const Bounds&) { ++reports; },
                               .cancellation = Cancellation([&] { return reports >= signal_at; }),
                               .grace_seconds = HUGE_VAL});
    statuses.insert(fit.summary.status);
    const Real objective = objective_of(trial, fit.model, c);
    EXPECT_TRUE(fit.summary.primal >= objective) << fit.summary.primal << " < " << static_cast<double>(objective);
    EXPECT_TRUE(fit.summary.dual <= objective) << fit.summary.dual << " > " << static_cast<double>(objective);
    if (fit.summary.status == "converged") {
      EXPECT_LE(1 - fit.summary.dual / static_cast<double>(objective), trial.options.tolerance);
    }
  }
  EXPECT_THAT(statuses, ElementsAre("converged", "interrupted", "stopped"));
}

INSTANTIATE_TEST_SUITE_P(Structures, Differential, testing::Range<std::size_t>(0, structures.size()));

}  // namespace
}  // namespace ssvm::test
