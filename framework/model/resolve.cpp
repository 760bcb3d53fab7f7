#include "model/resolve.hpp"

#include <cmath>

#include "model/evaluate.hpp"
#include "model/folds.hpp"
#include "model/ranges.hpp"
#include "model/training.hpp"
#include "scoring/kernel_basis.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

using enum Kernel::Kind;

void require_enough_for_folds(const FitOptions& options, const Dataset& train) {
  if (options.folds == 0) return;
  const std::size_t units = groups_of(train).size();
  if (options.folds > 1 && options.folds <= units) return;
  reject({"folds"}, "`folds` is {}, but must be 0, or from 2 to the {} of the training set", options.folds,
         count_of(units, train.groups.empty() ? "example" : "group"));
}

void resolve_kernel(FitOptions& options, const Task& task, Kernel::Kind usual) {
  options.kernel = options.kernel.value_or(usual);
  if (options.kernel != linear && task.features().layout().input.columns == 0) {
    reject({"kernel"}, "{} has no input rows for a kernel to act on", task.features().plugin().title());
  }
  if (options.kernel == precomputed && options.scale != Scale::none) {
    reject({"scale", "kernel"}, "scaling would spoil a precomputed kernel; set `scale` = none");
  }
  if (options.kernel == linear || options.kernel == precomputed) {
    options.gamma.reset();
  } else if (options.kernel == rbf && options.bandwidth) {
    if (options.gamma) reject({"bandwidth"}, "give `gamma` or `bandwidth`, not both");
    options.gamma = 0.5 / std::pow(*options.bandwidth, 2);
  } else if (!options.gamma) {
    options.gamma = task.default_gamma(options.default_gamma.value_or(GammaRule::sum_of_variances));
  }
}

void resolve_intercept(FitOptions& options, const Instance& features, const Registry& registry) {
  const bool has_rows = features.layout().input.columns > 0;
  const bool may_be_free = features.has(SSVM_FREE_INTERCEPT) && options.learner == Learner::svm;
  const bool is_usually_free = may_be_free && (features.has(SSVM_PREDICTS_SCORES) || options.kernel != linear);
  const Intercept penalised = has_rows ? Intercept::regularized : Intercept::none;
  options.intercept = options.intercept.value_or(is_usually_free ? Intercept::free : penalised);
  if (options.intercept != Intercept::none && !has_rows) {
    reject({"intercept"}, "{} has no input rows to add an intercept to", features.plugin().title());
  }
  if (options.intercept == Intercept::free && !may_be_free) {
    reject({"intercept"}, "only the svm on {} or {} features takes a free intercept; use regularized or none",
           registry.suited_to(SSVM_TWO_CLASSES).name, registry.suited_to(SSVM_NUMBERS).name);
  }
}

/// Whether each score of a linear model has a hinge of its own.
bool has_own_hinges(const FitOptions& options, const Task& task, const Plugin& loss) {
  if (options.kernel != linear || task.train().is_latent()) return false;
  if (task.features().has(SSVM_FREE_INTERCEPT)) return true;
  const bool is_sum_over_parts = (forms_of(loss) & SSVM_PER_PART) != 0 && loss.loss_table.is_signed == 0;
  return task.features().has(SSVM_OWN_COLUMNS) && is_sum_over_parts && options.rescaling == SSVM_MARGIN;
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

/// Whether each example is one row, and a linear model's columns are the scores of its classes.
bool has_own_classes(const FitOptions& options, const Task& task, const Plugin& loss) {
  if (options.kernel != linear || options.rescaling != SSVM_MARGIN || task.train().is_latent()) return false;
  const Instance& features = task.features();
  if (features.fills_potentials() || features.features().allows != nullptr) return false;
  if (loss.loss_table.is_signed != 0 || !features.outputs().is_factor_graph()) return false;
  return std::ranges::all_of(task.train().data().all(), [&](std::size_t e) {
    const Case one(task.train()[e]);
    return one.parts == 1 && one.example.rows.count == 1 && one.states == task.features().layout().input.columns;
  });
}

/// Whether n-slack's Gram matrices and its copies of w would cost more than its proximal term saves. That term is
/// for rows that pull against each other, which sparse ones seldom do.
bool has_many_classes_of_sparse_rows(const Task& task) {
  constexpr std::size_t fewest_classes = 500;
  constexpr std::size_t fewest_features = 1000;
  constexpr std::size_t columns_per_entry = 10;
  const Rows& rows = task.train().inputs().input.rows;
  return task.features().layout().input.columns >= fewest_classes && rows.width() >= fewest_features &&
         columns_per_entry * rows.values().size() <= rows.count() * rows.width();
}

Solver usual_solver(const FitOptions& options, const Task& task, const Plugin& loss) {
  const bool may_be_coordinate = has_own_hinges(options, task, loss) && options.penalty == Penalty::linear;
  if (options.intercept == Intercept::free) {
    // smo takes time quadratic in the examples, but does not mind where they lie.
    constexpr std::size_t most_for_smo = 5000;
    if (!may_be_coordinate || task.train().size() <= most_for_smo) return Solver::smo;
    return lie_far_from_origin(task.train().inputs().input.rows) ? Solver::smo : Solver::coordinate;
  }
  // Whoever names an oracle wants it asked.
  if (!is_automatic(options.oracle) || options.penalty == Penalty::squared) return Solver::n_slack;
  if (task.features().has(SSVM_OWN_COLUMNS) && may_be_coordinate) return Solver::coordinate;
  const bool suits_multiclass = has_many_classes_of_sparse_rows(task) && has_own_classes(options, task, loss);
  return suits_multiclass ? Solver::multiclass : Solver::n_slack;
}

void resolve_similarity(FitOptions& options, const Task& task) {
  const Instance& features = task.features();
  if (!picks_one_class(features, task.train()) || features.layout().input.columns == 0 ||
      features.layout().constant.columns > 0 || features.features().rows != nullptr || task.train().is_latent()) {
    reject({"learner"}, "this learner picks one class for each row, which {} does not", features.plugin().title());
  }
  if (options.learner != Learner::kernel_density && options.kernel == precomputed) {
    reject({"learner"}, "this learner needs features, not a precomputed kernel");
  }
  if (options.learner == Learner::kernel_density || options.learner == Learner::prototypes) {
    resolve_kernel(options, task, rbf);
  } else {
    options.kernel = negative_distance;
    options.gamma.reset();
  }
  options.intercept.reset();
}

}  // namespace

void resolve(FitOptions& options, const Task& task, const Registry& registry) {
  require_ranges(options);
  if (options.kernel == negative_distance) reject({"kernel"}, "`kernel` must be positive semi-definite");
  require_enough_for_folds(options, task.train().data());
  if (options.learner != Learner::svm) options.rescaling = SSVM_MARGIN;
  if (options.learner != Learner::svm && options.learner != Learner::perceptron)
    return resolve_similarity(options, task);
  const Instance& features = task.features();
  if (options.learner == Learner::perceptron && features.has(SSVM_PREDICTS_SCORES)) {
    reject({"learner"}, "the perceptron learns from wrong outputs, and {} predicts scores", features.plugin().title());
  }
  resolve_kernel(options, task, linear);
  resolve_intercept(options, features, registry);
  if (options.learner != Learner::svm) return;
  // With targets s times as large, ‖w‖² grows by s² and the slacks by s. Squared slacks grow alike.
  if (!options.c) options.c = options.penalty == Penalty::linear ? task.unit_of_targets().value_or(1) : 1;
  if (options.class_weight.empty()) return;
  blaming({"class_weight"},
          [&] { options.class_weight.factors(features.fitted(), task.train(), task.train().data().all()); });
}

void resolve_solver(FitOptions& options, const Task& task, const Plugin& loss) {
  if (options.learner != Learner::svm) return;
  if (options.solver == Solver::automatic) options.solver = usual_solver(options, task, loss);
  const bool is_free = options.intercept == Intercept::free;
  if (is_free && options.solver != Solver::smo && options.solver != Solver::coordinate) {
    reject({"solver"},
           "`intercept` is free here, which only smo and coordinate solve; for this solver, set it to regularized or "
           "none");
  }
  if (!is_free && options.solver == Solver::smo)
    reject({"solver"}, "smo solves only the free intercept; see `intercept`");
  if (options.solver == Solver::coordinate && !has_own_hinges(options, task, loss)) {
    reject({"solver"},
           "coordinate solves only linear models of two classes, of numbers, or of label sets with no pairs, "
           "margin rescaling and a loss for each label");
  }
  if (options.solver == Solver::multiclass && !has_own_classes(options, task, loss))
    reject({"solver"}, "multiclass solves only linear models with weights for each class, under margin rescaling");
  if (options.penalty == Penalty::squared && options.solver != Solver::n_slack) {
    reject({"penalty"}, "the squared penalty needs the solver n-slack{}",
           is_free ? ", and so `intercept` = regularized or none" : "");
  }
}

}  // namespace ssvm
