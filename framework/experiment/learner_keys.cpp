#include "experiment/learner_keys.hpp"

namespace ssvm {
namespace {

void take_kernel(Point& point, const Task& task, const std::string& usual, SpaceOptions& space) {
  const std::string name = point.text("kernel.name", usual);
  if (name == "linear") return;
  if (task.features().layout().input.columns == 0) {
    point.reject({"kernel.name"}, "{} has no input rows for a kernel to act on", task.features().plugin().title());
  }
  space.cache_bytes = static_cast<std::size_t>(point.number("kernel.cache_mb") * 1e6);
  Kernel& kernel = space.kernel;
  kernel.kind = name == "rbf"          ? Kernel::Kind::rbf
                : name == "polynomial" ? Kernel::Kind::polynomial
                                       : Kernel::Kind::precomputed;
  if (name == "precomputed") {
    if (point.settings.text("data.scale") != "none") {
      point.reject({"data.scale", "kernel.name"}, "scaling would spoil a precomputed kernel; set data.scale = none");
    }
    return;
  }
  if (name == "rbf" && point.has("kernel.bandwidth")) {
    if (point.has("kernel.gamma"))
      point.reject({"kernel.bandwidth"}, "give kernel.gamma or kernel.bandwidth, not both");
    kernel.gamma = 0.5 / std::pow(point.number("kernel.bandwidth"), 2);
  } else if (!point.has("kernel.gamma")) {
    kernel.gamma = task.default_gamma();
  }
  kernel.gamma = point.number("kernel.gamma", kernel.gamma);
  if (name == "polynomial") {
    kernel.coef0 = point.number("kernel.coef0");
    kernel.degree = static_cast<unsigned>(point.number("kernel.degree"));
  }
}

std::string take_intercept(Point& point, const Task& task, LearnerOptions& options) {
  const Instance& features = task.features();
  const bool has_rows = features.layout().input.columns > 0;
  const bool may_be_free = features.has(SSVM_FREE_INTERCEPT) && options.learner == "svm";
  const bool usually_free =
      may_be_free && (features.has(SSVM_PREDICTS_SCORES) || options.space.kernel.kind != Kernel::Kind::linear);
  std::string intercept = point.text("objective.intercept", usually_free ? "free" : has_rows ? "regularized" : "none");
  if (intercept != "none" && !has_rows) {
    point.reject({"objective.intercept"}, "{} has no input rows to add an intercept to", features.plugin().title());
  }
  if (intercept == "free" && !may_be_free) {
    point.reject({"objective.intercept"},
                 "only the svm on binary or regression features takes a free intercept; use regularized or none");
  }
  options.space.intercept = intercept == "regularized";
  return intercept;
}

void take_svm(Point& point, const Task& task, LearnerOptions& options) {
  options.c = point.number("objective.c");
  options.mean_risk = point.text("objective.risk") == "mean";
  options.squared_penalty = point.text("objective.penalty") == "squared";
  const bool is_free = take_intercept(point, task, options) == "free";
  options.solver = point.text("solver.name");
  if (options.solver == "auto") point.settings["solver.name"] = options.solver = is_free ? "smo" : "n-slack";
  if (is_free && options.solver != "smo") {
    point.reject({"solver.name"},
                 "objective.intercept is free here, which only smo solves; for {}, set it to regularized or none",
                 options.solver);
  }
  if (!is_free && options.solver == "smo")
    point.reject({"solver.name"}, "smo solves only the free intercept; see objective.intercept");
  if (options.squared_penalty && options.solver != "n-slack") {
    point.reject({"objective.penalty"}, "the squared penalty needs the solver n-slack{}",
                 is_free ? ", and so objective.intercept = regularized or none" : "");
  }
  options.tolerance = point.number("solver.tolerance");
  options.max_passes = point.number("solver.max_passes");
  options.max_seconds = point.number("solver.max_seconds");
}

void take_similarity(Point& point, const Task& task, LearnerOptions& options) {
  const Instance& features = task.features();
  if (features.layout().structure != std::string_view("choice") || features.layout().input.columns == 0 ||
      features.layout().constant.columns > 0 || features.features().rows != nullptr) {
    point.reject({"learner.name"}, "the learner {} picks one class for each row, which {} does not", options.learner,
                 features.plugin().title());
  }
  if (options.learner != "kernel-density" && point.text("kernel.name") == "precomputed") {
    point.reject({"learner.name"}, "the learner {} needs features, not a precomputed kernel", options.learner);
  }
  if (options.learner == "kernel-density" || options.learner == "prototypes") {
    take_kernel(point, task, "rbf", options.space);
  } else {
    options.space.kernel.kind = Kernel::Kind::negative_distance;
    point.settings.erase("kernel.name");
  }
  if (options.learner == "prototypes" || options.learner == "nearest-neighbours") {
    options.count = static_cast<std::size_t>(point.number("learner.count"));
  }
}

}  // namespace

LearnerOptions take_learner_keys(Point& point, const Task& task) {
  LearnerOptions options;
  options.seed = static_cast<std::uint64_t>(point.number("experiment.seed"));
  options.learner = point.text("learner.name");
  if (options.learner == "svm") {
    take_kernel(point, task, "linear", options.space);
    take_svm(point, task, options);
  } else if (options.learner == "perceptron") {
    if (task.features().has(SSVM_PREDICTS_SCORES)) {
      point.reject({"learner.name"}, "the perceptron learns from wrong outputs, and {} predicts scores",
                   task.features().plugin().title());
    }
    take_kernel(point, task, "linear", options.space);
    take_intercept(point, task, options);
    options.count = static_cast<std::size_t>(point.number("learner.epochs"));
  } else {
    take_similarity(point, task, options);
  }
  return options;
}

}  // namespace ssvm
