#include "model/resolve.hpp"

#include "model/evaluate.hpp"
#include "model/folds.hpp"
#include "model/kernel_choice.hpp"
#include "model/ranges.hpp"
#include "model/training.hpp"
#include "search/likelihood.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

void require_enough_for_folds(const FitOptions& options, const Dataset& train) {
  if (options.folds == 0) return;
  const std::size_t units = groups_of(train).size();
  if (options.folds > 1 && options.folds <= units) return;
  reject({"folds"}, "`folds` is {}, but must be 0, or from 2 to the {} of the training set", options.folds,
         count_of(units, train.groups.empty() ? "example" : "group"));
}

void resolve_intercept(FitOptions& options, const Instance& features, const Registry& registry) {
  const bool has_rows = features.layout().input.columns > 0;
  const bool may_be_free = options.splits_classes() || options.minimises(Surrogate::Form::smooth) ||
                           (features.has(SSVM_FREE_INTERCEPT) && options.is_svm());
  const bool is_like_libsvm = features.has(SSVM_PREDICTS_SCORES) || !options.is_linear() ||
                              options.learner->machines == Learner::Machines::for_pairs;
  const bool is_usually_free = may_be_free && is_like_libsvm;
  const Intercept penalised = has_rows ? Intercept::regularized : Intercept::none;
  options.intercept = options.intercept.value_or(is_usually_free ? Intercept::free : penalised);
  if (options.intercept != Intercept::none && !has_rows) {
    reject({"intercept"}, "{} has no input rows to add an intercept to", features.plugin().title());
  }
  if (options.intercept == Intercept::free && !may_be_free) {
    reject({"intercept"},
           "only the svm on {} or {} features, one-vs-one, one-vs-rest and the CRF take a free intercept; use "
           "regularized or none",
           registry.suited_to(SSVM_TWO_CLASSES).name, registry.suited_to(SSVM_NUMBERS).name);
  }
}

void resolve_similarity(FitOptions& options, const Task& task, const Registry& registry, const Configure& configure) {
  const Instance& features = task.features();
  if (!picks_one_class(features, task.train()) || features.layout().input.columns == 0 ||
      features.layout().constant.columns > 0 || features.features().rows != nullptr || task.train().is_latent()) {
    reject({"learner"}, "this learner picks one class for each row, which {} does not", features.plugin().title());
  }
  const bool has_only_kernel = options.is_precomputed() || task.train().data().holds_text;
  if (options.learner->similarity != Learner::Similarity::kernel && has_only_kernel) {
    reject({"learner"}, "this learner needs features, not a precomputed kernel or strings");
  }
  if (options.learner->similarity != Learner::Similarity::distance) {
    resolve_kernel(options, task, registry, configure, "rbf");
  } else {
    options.kernel.reset();
    options.kernel_function = {Kernel::Kind::negative_distance};
    options.gamma.reset();
  }
  options.intercept.reset();
}

std::string solvers_with(const LearnerOptions& options, bool Solver::* ability, const char* conjunction = " and ") {
  std::vector<std::string> names;
  for (const Solver* solver : solvers_for(options.learner->surrogate->form)) {
    if (solver->*ability) names.emplace_back(solver->name);
  }
  const std::string last = names.back();
  names.pop_back();
  return names.empty() ? last : join(names) + conjunction + last;
}

/// The machines' decisions must be the scores of the classes.
void require_plain_classes(const Task& task) {
  const Instance& features = task.features();
  if (task.train().is_latent()) reject({"learner"}, "this learner takes no hidden states");
  const Layout& layout = features.layout();
  const bool has_column_for_each =
      layout.input.columns == features.fitted().labels.size() && !features.fills_potentials();
  if (picks_one_class(features, task.train()) && features.features().rows == nullptr &&
      (has_column_for_each || features.has(SSVM_FREE_INTERCEPT)))
    return;
  reject({"learner"}, "this learner picks one class for each row by a score for each class, which {} does not",
         features.plugin().title());
}

void require_marginals(const FitOptions& options, const Task& task) {
  const Examples& train = task.train();
  const char* const title = options.learner->surrogate->title;
  if (!options.is_linear()) reject({"kernel", "learner"}, "{} is linear, and takes no kernel", title);
  if (!has_expectations(task.features(), train)) {
    reject({"learner", "features"},
           "{} takes classes, first-order chains, label sets, graphs and plugins that give marginals, and not the "
           "structure '{}'",
           title, task.features().layout().structure);
  }
  const auto has_hidden_states = [&](std::size_t e) { return train.hidden_states(e) > 1; };
  if (std::ranges::any_of(train.data().all(), has_hidden_states))
    reject({"learner"}, "{} takes no hidden states", title);
}

void require_sum_over_parts(const FitOptions& options, const Examples& train, const Plugin& loss) {
  const auto has_one_part = [&](std::size_t e) { return train[e].shape.parts <= 1; };
  if (loss.loss_table.per_part != nullptr || std::ranges::all_of(train.data().all(), has_one_part)) return;
  reject({"loss", "learner"}, "{} needs a loss that is a sum over parts, such as hamming, which {} is not",
         options.learner->surrogate->title, loss.title());
}

/// What the LP relaxation needs and this fit lacks, or null.
const char* why_not_relaxed(const FitOptions& options, const Instance& features, const Plugin& loss) {
  if (!options.is_joint_svm()) return "`learner` = svm";
  if (options.rescaling != SSVM_MARGIN) return "margin rescaling";
  if (options.penalty != Penalty::linear) return "the linear penalty";
  const ssvm_features& functions = features.features();
  if (functions.expected_terms == nullptr || functions.allows != nullptr || !features.outputs().is_factor_graph())
    return "features that have expected_terms and allow every output, as those of graphs and label sets do";
  if (loss.loss_table.per_part == nullptr || loss.loss_table.is_signed != 0) return "a loss that is a sum over parts";
  return nullptr;
}

}  // namespace

void resolve(FitOptions& options, const Task& task, const Registry& registry, const Configure& configure) {
  require_ranges(options);

  require_enough_for_folds(options, task.train().data());
  if (!options.is_joint_svm()) options.rescaling = SSVM_MARGIN;
  if (options.splits_classes()) require_plain_classes(task);
  if (!options.takes_steps()) return resolve_similarity(options, task, registry, configure);
  const Instance& features = task.features();
  if (!options.has_objective() && features.has(SSVM_PREDICTS_SCORES)) {
    reject({"learner"}, "the perceptron learns from wrong outputs, and {} predicts scores", features.plugin().title());
  }
  resolve_kernel(options, task, registry, configure, "linear");
  if (options.minimises(Surrogate::Form::smooth)) require_marginals(options, task);
  resolve_intercept(options, features, registry);
  if (!options.has_objective()) return;
  if (options.l1_factor() > 0 && !options.is_linear())
    reject({"l1", "kernel"},
           "`l1` needs the linear kernel, since with another the model has no weight for each feature");
  // With targets s times as large, ‖w‖² grows by s² and the slacks by s. Squared slacks grow alike.
  if (!options.c) options.c = options.penalty == Penalty::linear ? task.unit_of_targets().value_or(1) : 1;
  if (options.class_weight.empty()) return;
  blaming({"class_weight"},
          [&] { options.class_weight.factors(features.fitted(), task.train(), task.train().data().all()); });
}

void resolve_solver(LearnerOptions& options, const SolverChoice& choice) {
  if (!options.has_objective()) return;
  const Solver* solver = find_solver(options.solver);
  if (solver == nullptr && options.solver != "auto") reject({"solver"}, "no solver is called {}", cite(options.solver));
  // One sweep may hold learners of several forms, and each then takes only the names that are meant for it.
  if (solver == nullptr || !options.minimises(solver->form)) solver = &usual_solver(choice);
  options.solver = solver->name;
  const bool is_free = options.intercept == Intercept::free;
  if (is_free && !solver->takes_free_intercept) {
    reject({"solver"},
           "`intercept` is free here, which only {} can solve; for this solver, set it to regularized or none",
           solvers_with(options, &Solver::takes_free_intercept));
  }
  if (const char* const limit = solver->why_not(choice)) reject({"solver"}, "{} solves only {}", solver->name, limit);
  if (options.l1_factor() > 0 && !solver->takes_l1)
    reject({"l1", "solver"}, "`l1` needs the solver {}", solvers_with(options, &Solver::takes_l1, " or "));
  if (options.is_svm() && options.penalty == Penalty::squared && !solver->takes_squared_penalty) {
    reject({"penalty"}, "the squared penalty needs the solver {}",
           solvers_with(options, &Solver::takes_squared_penalty, " or "));
  }
}

void require_weighable_loss(const FitOptions& options, const Task& task, const Plugin& loss) {
  const Examples& train = task.train();
  const FittedState& fitted = task.features().fitted();
  const bool has_sets = weighs_labels(fitted, train);
  const bool weighs_classes = !options.class_weight.empty() && (has_sets || weighs_lines(fitted, train));
  if (options.has_objective() && options.learner->surrogate->adds_loss) require_sum_over_parts(options, train, loss);
  if (!options.has_objective() && !train.data().line_weights.empty())
    reject({"learner"}, "{} takes a weight for each example, and none for its positions", options.learner->name);
  if (!options.has_objective() || (!weighs_classes && train.data().line_weights.empty())) return;
  const auto has_part_for_each_line = [&](std::size_t e) { return train[e].shape.parts == train[e].example->lines; };
  if (task.features().outputs().has_items() || task.features().has(SSVM_NO_POTENTIALS | SSVM_PREDICTS_SCORES) ||
      (!has_sets && !std::ranges::all_of(train.data().all(), has_part_for_each_line)))
    reject({"class_weight", "features"}, "{} does not give each line a state, so lines cannot have weights",
           task.features().plugin().title());
  if ((options.is_svm() || options.learner->surrogate->adds_loss) && loss.loss_table.per_part == nullptr)
    reject({"class_weight", "loss"}, "{0} is not a sum over {1}, so {1} cannot have weights", loss.title(),
           has_sets ? "labels" : "lines");
}

void require_narrowing_to_hold(const FitOptions& options, const Problem& problem) {
  if (problem.oracle.oracle().allows == nullptr) return;
  const std::string oracle = problem.oracle.plugin().title();
  const Solver* const solver = find_solver(options.solver);
  if (options.is_svm() && (solver == nullptr || !solver->asks_oracle || options.relaxation == Relaxation::lp)) {
    reject({"oracle", "solver"}, "{} allows only some outputs, so it needs the solver {}, and no relaxation", oracle,
           solvers_with(options, &Solver::asks_oracle, " or "));
  }
  ScoredExample example(problem);
  for (const std::size_t e : problem.examples.trainable(problem.examples.data().all())) {
    example.select(e);
    if (!example.is_latent() && !example.oracle_allows(example.task().truth))
      refuse("{}: the truth of the example that starts here is not an output that {} allows", example.where(), oracle);
  }
}

void resolve_relaxation(FitOptions& options, const Task& task, const Plugin& loss, const Plugin& oracle,
                        bool is_oracle_named) {
  const char* const obstacle = why_not_relaxed(options, task.features(), loss);
  if (options.relaxation == Relaxation::lp && obstacle != nullptr)
    reject({"relaxation"}, "the LP relaxation needs {}", obstacle);
  if (options.relaxation.value_or(Relaxation::automatic) != Relaxation::automatic) return;
  const bool is_wanted = options.relaxation || !is_oracle_named;
  const bool may_help =
      obstacle == nullptr && oracle.oracle_table.guarantee == SSVM_BOUNDED && oracle.oracle_table.allows == nullptr;
  options.relaxation = is_wanted && may_help ? std::optional(Relaxation::automatic) : std::nullopt;
}

}  // namespace ssvm
