#include "model/baseline.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <ssvm/labels.hpp>
#include <utility>

#include "host/scored_example.hpp"
#include "model/evaluate.hpp"
#include "scoring/kernels/kernel_basis.hpp"
#include "support/text.hpp"

namespace ssvm {
namespace {

/// A model must have a loss below this share of the constant's to count as better.
constexpr double clearly_better = 0.999;
constexpr double hardly_better = 0.9;

/// The prediction that ignores the input and has the least loss on the training set.
class Constant {
 public:
  explicit Constant(const Problem& training) {
    if (training.features.has(SSVM_PREDICTS_SCORES)) {
      fit_score(training);
    } else {
      fit_states(training);
    }
  }

  /// NaN where the structure has no such prediction.
  double mean_loss(const Problem& problem) const {
    ScoredExample example(problem);
    double sum = 0;
    double count = 0;
    for (std::size_t e = 0; e < problem.examples.size(); ++e) {
      example.select(e);
      if (example.is_latent() && example.known_parts() == 0) continue;
      ++count;
      sum += problem.features.has(SSVM_PREDICTS_SCORES) ? loss_of_score(example) : loss_of_states(example);
    }
    return sum / count;
  }

 private:
  /// Only where the score stands for a target does it matter which constant it is.
  void fit_score(const Problem& problem) {
    if (!problem.features.has(SSVM_FREE_INTERCEPT)) return;
    const auto range = std::ranges::minmax(problem.examples.data().targets);
    const auto loss_at = [&](double share) {
      score_ = std::lerp(range.min, range.max, share);
      return mean_loss(problem);
    };
    constexpr int bits = 20;
    std::uintmax_t most_steps = 50;
    loss_at(boost::math::tools::brent_find_minima(loss_at, 0.0, 1.0, bits, most_steps).first);
  }

  /// Positions share one state. Other parts, such as the members of a label set, each get their own.
  static std::size_t slot_of(const Case& task, std::size_t part) { return task.parts == task.example.lines ? 0 : part; }

  void fit_states(const Problem& problem) {
    if (problem.features.outputs().has_items()) return;
    ScoredExample example(problem);
    std::vector<std::vector<double>> costs;  // by slot and state
    const std::size_t states = problem.examples[0].shape.states;
    for (std::size_t e = 0; e < problem.examples.size(); ++e) {
      example.select(e);
      const Case task = example.task();
      if (task.states != states) return;
      const ssvm_loss& loss = problem.loss.loss();
      const bool is_counted = loss.by_mistakes != nullptr && !problem.examples.is_latent();
      const bool has_costs = !is_counted && (task.parts == 1 || loss.per_part != nullptr);
      const Table table = has_costs ? example.loss_table(SSVM_PER_PART) : ssvm_table{};
      for (std::size_t part = 0; part < task.parts; ++part) {
        if (slot_of(task, part) == costs.size()) costs.emplace_back(states);
        std::vector<double>& sums = costs[slot_of(task, part)];
        if (has_costs) {
          std::transform(sums.begin(), sums.end(), table.row(part), sums.begin(), std::plus());
        } else {
          --sums[task.truth[part]];
        }
      }
    }
    for (const std::vector<double>& sums : costs) {
      states_.push_back(static_cast<std::int32_t>(std::ranges::min_element(sums) - sums.begin()));
    }
  }

  double loss_of_score(const ScoredExample& example) const {
    const Instance& loss = example.problem().loss;
    const std::size_t stride = padded(example.problem().features.layout().input.columns);
    if (stride != 1) return NAN;
    std::vector<double> column(example.task().example.rows.count, score_);
    const ssvm_scores scores{{{column.data(), stride}}};
    double value = NAN;
    loss.call(loss.loss().of_scores, &example.query().task, &scores, &value);
    return value;
  }

  double loss_of_states(const ScoredExample& example) const {
    const Case task = example.task();
    if (states_.empty() || task.parts == 0) return NAN;
    std::vector<std::int32_t> y(task.parts);
    for (std::size_t part = 0; part < y.size(); ++part) {
      const std::size_t slot = slot_of(task, part);
      y[part] = slot < states_.size() ? states_[slot] : 0;
      if (std::cmp_greater_equal(y[part], task.states)) return NAN;
    }
    return example.allows(y) ? example.loss(y) : NAN;
  }

  double score_ = 0;
  std::vector<std::int32_t> states_;
};

bool has_varied_targets(const Task& task) {
  const std::vector<double>& targets = task.train().data().targets;
  return task.features().has(SSVM_FREE_INTERCEPT) && task.features().has(SSVM_PREDICTS_SCORES) &&
         std::ranges::min(targets) < std::ranges::max(targets);
}

/// With targets s times as large, the same model needs a C that is s times as large.
bool is_c_small_for_targets(const Training& training, double loss_of_constant) {
  constexpr double small_share = 0.01;
  const FitOptions& options = training.options;
  return has_varied_targets(*training.task) && options.penalty == Penalty::linear &&
         options.cost() < small_share * loss_of_constant;
}

double typical_length(const Rows& rows) {
  double squares = 0;
  for (std::size_t r = 0; r < rows.count(); ++r) squares += squared_norm(rows[r]);
  return std::sqrt(squares / static_cast<double>(rows.count()));
}

std::vector<std::string> likely_causes(const Training& training, bool has_stopped, bool fits_training_set) {
  std::vector<std::string> causes;
  const Instance& features = training.task->features();
  const std::vector<std::string>& labels = features.fitted().labels;
  const auto is_number = [](const std::string& label) { return to_number(label).has_value(); };
  if (picks_one_class(features, training.task->train()) && labels.size() > 2 &&
      std::ranges::all_of(labels, is_number)) {
    causes.push_back(fmt::format("if the {} labels are quantities and not classes, set `features` = {}", labels.size(),
                                 training.registry->suited_to(SSVM_NUMBERS).name));
  }
  const bool is_linear = training.options.is_linear();
  const bool feels_scale = is_linear || training.options.has_kernel_option("degree");
  const double length = typical_length(training.task->train().inputs().input.rows);
  if (feels_scale && length > 0 && (length > 100 || length < 0.01)) {
    causes.push_back(fmt::format("the rows have lengths of about {:.2g}, so set `scale`", length));
  }
  if (!training.options.has_objective()) {
    causes.emplace_back("the features may say too little about the labels");
  } else if (fits_training_set) {
    causes.push_back(fmt::format("it does fit the training set, so lower `c`{}",
                                 !feels_scale && training.options.has_kernel_option("gamma") ? " or `gamma`" : ""));
  } else if (has_stopped) {
    causes.emplace_back("training stopped short of the optimum");
  } else if (training.options.l1_factor() > 0) {
    causes.emplace_back("`l1` may be too large beside `c`, or the features say too little");
  } else {
    causes.push_back(
        fmt::format("`c` may be too small, or the features say too little{}", is_linear ? " without a kernel" : ""));
  }
  return causes;
}

}  // namespace

std::optional<std::string> warn_of_constant(const Training& training, const Summary& summary,
                                            const std::map<std::string, double>& losses) try {
  const Task& task = *training.task;
  const Constant constant(training.problem(task.train()));
  const auto loss_on = [&](const std::string& split) {
    return constant.mean_loss(training.problem(split == "cv" ? task.train() : *task.splits().at(split)));
  };
  std::string split = "train";
  for (const char* held_out : {"test", "cv", "validation"}) {
    if (losses.contains(held_out)) split = held_out;
  }
  const double to_beat = loss_on(split);
  if (to_beat == 0 && has_varied_targets(task)) {
    return "the model is no better than a constant prediction, which has no loss either: the targets all lie within "
           "loss.epsilon of it, so lower that or scale them";
  }
  if (is_c_small_for_targets(training, to_beat) && losses.at(split) > hardly_better * to_beat) {
    return fmt::format(
        "the model is hardly better than a constant prediction, whose {} loss is {:.4g}: `c` is in the targets' unit, "
        "so raise it from {:g} to about that loss, or scale the targets",
        split, to_beat, training.options.cost());
  }
  if (!(to_beat > 0) || losses.at(split) < clearly_better * to_beat) return std::nullopt;
  // Weights ask for more mistakes on some examples, so a higher loss than the constant's may be just what was wanted.
  const bool is_weighted = !training.options.class_weight.empty() || !task.train().data().weights.empty() ||
                           !task.train().data().line_weights.empty();
  if (is_weighted && clearly_better * losses.at(split) > to_beat) return std::nullopt;
  const bool fits_training_set = losses.at("train") < loss_on("train") / 2;
  return fmt::format("the model is no better than a constant prediction, whose {} loss is {:.4g}: {}", split, to_beat,
                     join(likely_causes(training, summary.status == status::stopped, fits_training_set), "; "));
} catch (const std::runtime_error&) {
  // A loss that cannot price the constant must not cost the user a trained model.
  return std::nullopt;
}

}  // namespace ssvm
