// Each machine is an ordinary fit on two classes. Only a small one with a kernel is first tried as a SmallMachine,
// since 26 classes make 325 pairs, and setting up a fit would take longer than solving one.
#include "model/class_machines.hpp"

#include <numeric>

#include "learners/solvers/small_machine.hpp"
#include "model/class_kernels.hpp"
#include "model/precomputed.hpp"
#include "scoring/kernels/kernel_block.hpp"
#include "scoring/score_errors.hpp"

namespace ssvm {
namespace {

/// A small machine computes one row of kernel values at a time, and only those that it reads, where smo computes many
/// in a matrix product. That pays while its rows stay in the processor's cache.
constexpr std::size_t most_small_rows = 4096;
constexpr double most_small_entries = 1e6;

struct BinaryMachine {
  Subset classes;             // the positive one comes first
  Subset examples;            // of those classes, one class after another
  std::vector<double> costs;  // C for each, negated outside the positive class

  std::vector<double> coefficients;  // of the examples; of the features, in a linear model
  double intercept = 0;
  std::vector<double> decisions;  // for the examples, where training has given them
  Summary summary;
};

class ClassMachines {
 public:
  ClassMachines(const Training& training, const Control& control)
      : training_(training),
        options_(training.options),
        control_(control),
        examples_(training.task->train()),
        rows_(examples_.inputs().input),
        members_(training.task->features().fitted().labels.size()) {
    quiet_.cancellation = control.cancellation;
    pose_machines();
  }

  Solution train() && {
    train_small_machines();
    each_machine([&](BinaryMachine& machine) {
      if (machine.summary.status.empty()) train_as_fit(machine);
    });
    Solution solution{.weights = assemble()};
    solution.input_scores = training_scores(solution.weights);
    solution.summary = sum_of_summaries();
    control_.on_progress(solution.summary);
    return solution;
  }

 private:
  bool is_pairwise() const { return options_.learner->machines == Learner::Machines::for_pairs; }

  void pose_machines() {
    const std::vector<double> weights = weights_of(training_.problem(examples_), examples_.data().all(), options_);
    const double c = options_.cost() / (options_.risk == Risk::mean ? std::reduce(weights.begin(), weights.end()) : 1);
    for (std::size_t e = 0; e < examples_.size(); ++e) {
      if (weights[e] > 0) members_[*examples_[e].truth].push_back(e);
    }
    const auto add = [&](const Subset& classes) {
      BinaryMachine& machine = machines_.emplace_back(BinaryMachine{classes});
      for (const std::size_t own : classes) {
        for (const std::size_t e : members_[own]) {
          machine.examples.push_back(e);
          machine.costs.push_back(own == classes.front() ? c * weights[e] : -c * weights[e]);
        }
      }
      // With no examples on one side, the other wins everywhere, at no cost.
      const std::size_t positives = members_[classes.front()].size();
      if (positives > 0 && positives < machine.examples.size()) return;
      machine.intercept = positives > 0 ? 1 : -1;
      machine.summary = {{.primal = 0, .dual = 0}, status::converged};
    };
    for (std::size_t a = 0; a < members_.size(); ++a) {
      Subset own_first{a};
      for (std::size_t b = 0; b < members_.size(); ++b) {
        if (is_pairwise() && b > a) add({a, b});
        if (b != a) own_first.push_back(b);
      }
      if (!is_pairwise()) add(own_first);
    }
  }

  void each_machine(const std::function<void(BinaryMachine&)>& work) {
    parallel_jobs(machines_.size(), [&](std::size_t m) { work(machines_[m]); });
  }

  bool can_be_small(const BinaryMachine& machine) const {
    if (options_.is_linear() || options_.intercept != Intercept::free || options_.solver != "auto") return false;
    // A call on a user's kernel may cost more than a row of its values, as it does in Python.
    if (!options_.kernel_function.is_proven() && !options_.is_precomputed()) return false;
    if (!machine.summary.status.empty() || machine.examples.size() > most_small_rows) return false;
    const double entries_per_row =
        static_cast<double>(rows_.rows.values().size()) / static_cast<double>(examples_.size());
    return static_cast<double>(machine.examples.size()) * entries_per_row <= most_small_entries;
  }

  /// All the machines share the time limit.
  double seconds_left() const {
    constexpr double instant = 1e-6;
    return options_.max_seconds > 0 ? std::max(options_.max_seconds - stopwatch_.seconds(), instant) : 0;
  }

  void train_small_machines() {
    if (std::ranges::none_of(machines_, [&](const BinaryMachine& machine) { return can_be_small(machine); })) return;

    const ClassKernels kernels(options_.kernel_function, rows_, members_, options_.space().cache_bytes / 2);
    std::vector<double> growth(examples_.size());
    for (std::size_t e = 0; e < growth.size(); ++e)
      growth[e] = growth_in_kernel(options_.kernel_function, rows_.at(e, 0));
    each_machine([&](BinaryMachine& machine) {
      if (can_be_small(machine)) train_small(machine, kernels.of(machine.classes), growth);
    });
  }

  /// One that does not converge keeps an empty status, and is then trained as a fit.
  void train_small(BinaryMachine& machine, KernelRows kernel, std::span<const double> growth) const {
    control_.cancellation.check();
    LearnerOptions options = static_cast<const LearnerOptions&>(options_);
    options.max_seconds = seconds_left();
    std::vector<double> own_growth(machine.examples.size());
    std::ranges::transform(machine.examples, own_growth.begin(), [&](std::size_t e) { return growth[e]; });
    SmallMachine small(machine.costs, std::move(options), quiet_);
    small.train(kernel, own_growth);
    if (small.summary().status != status::converged) return;
    machine.coefficients = small.coefficients();
    machine.intercept = small.intercept();
    machine.decisions = small.decisions();
    machine.summary = small.summary();
  }

  /// The machine's examples as data of their own, in which `chosen` gives their order.
  Dataset data_of(const BinaryMachine& machine, const Subset& chosen) const {
    std::vector<double> cost_of(examples_.size());
    for (std::size_t i = 0; i < machine.examples.size(); ++i) cost_of[machine.examples[i]] = machine.costs[i];
    std::vector<std::string> labels;
    std::vector<double> weights;
    for (const std::size_t e : chosen) {
      labels.emplace_back(cost_of[e] > 0 ? "1" : "-1");
      weights.push_back(std::abs(cost_of[e]));
    }
    Rows rows = rows_.rows;
    if (chosen.size() < examples_.size())
      rows = options_.is_precomputed() ? kernel_rows_of(rows_, chosen) : rows.only(chosen).aligned_to(rows_.rows.ids());
    return Dataset::of(rows, labels, {}, std::move(weights));
  }

  void train_as_fit(BinaryMachine& machine) const {
    control_.cancellation.check();
    FitOptions options = options_;
    options.learner = &learners::svm;
    options.features = {training_.registry->suited_to(SSVM_TWO_CLASSES).name};
    options.loss = {};
    options.oracle = {};
    options.scale = Scale::none;
    options.folds = 0;
    options.c = 1;  // the weights hold it
    options.risk = Risk::sum;
    options.class_weight = {};
    options.max_seconds = seconds_left();
    Subset chosen = machine.examples;
    std::ranges::sort(chosen);
    Control control = quiet_;
    // A machine on all the examples needs the same kernel values as the others.
    if (chosen.size() == examples_.size()) control.kernel_values = control_.kernel_values;
    const Splits data{{"train", std::make_shared<Dataset>(data_of(machine, chosen))}};
    Fit fit = Preparer(*training_.registry, data, &training_).prepare(options).fit(control);
    if (fit.summary.status == status::interrupted) throw Cancelled();

    const Weights& weights = fit.model.weights;
    machine.summary = std::move(fit.summary);
    machine.intercept = weights.intercept.rows > 0 ? weights.intercept(0, 0) : 0;
    machine.coefficients.assign(weights.input.values.begin(), weights.input.values.end());
    if (!weights.expansion) return;
    std::vector<double> by_row(chosen.size());
    for (std::size_t j = 0; j < weights.input.rows; ++j)
      by_row[weights.expansion->training_rows[j]] = weights.input(j, 0);
    machine.coefficients.clear();
    for (const std::size_t e : machine.examples) {
      const std::size_t row = std::ranges::lower_bound(chosen, e) - chosen.begin();
      machine.coefficients.push_back(by_row[row]);
      if (fit.input_scores.rows > 0) machine.decisions.push_back(fit.input_scores(row, 0));
    }
  }

  Weights assemble() const {
    Weights weights = options_.is_linear() ? join_weights() : join_expansions();
    if (weights.pairs) {
      for (const BinaryMachine& machine : machines_) weights.pairs->intercepts.push_back(machine.intercept);
      return weights;
    }
    weights.intercept = Matrix(1, members_.size());
    for (std::size_t c = 0; c < members_.size(); ++c) weights.intercept(0, c) = machines_[c].intercept;
    return weights;
  }

  Weights join_weights() const {
    if (!is_pairwise()) {
      Weights weights{Matrix(rows_.width(), members_.size())};
      for (std::size_t c = 0; c < members_.size(); ++c) {
        for (std::size_t k = 0; k < machines_[c].coefficients.size(); ++k)
          weights.input(k, c) = machines_[c].coefficients[k];
      }
      return weights;
    }
    Matrix ones(machines_.size(), members_.size());
    SparseRows normals{.width = rows_.width()};
    PairMachines pairs;
    for (const BinaryMachine& machine : machines_) {
      ones(normals.count(), machine.classes[1]) = 1;
      for (std::size_t k = 0; k < machine.coefficients.size(); ++k) normals.add(k, machine.coefficients[k]);
      normals.end_row();
      pairs.class_of_vector.push_back(machine.classes[0]);
    }
    return {.input = std::move(ones), .expansion = Expansion{{}, std::move(normals)}, .pairs = std::move(pairs)};
  }

  Weights join_expansions() const {
    std::vector<bool> is_used(examples_.size());
    for (const BinaryMachine& machine : machines_) {
      for (std::size_t i = 0; i < machine.coefficients.size(); ++i) {
        if (machine.coefficients[i] != 0) is_used[machine.examples[i]] = true;
      }
    }
    Expansion expansion{options_.kernel_function, {.width = rows_.width()}};
    PairMachines pairs;
    Subset place_of(examples_.size());
    // By class, so that neighbours add to the same machines.
    for (std::size_t c = 0; c < members_.size(); ++c) {
      for (const std::size_t e : members_[c]) {
        if (!is_used[e]) continue;
        place_of[e] = expansion.training_rows.size();
        expansion.training_rows.push_back(e);
        pairs.class_of_vector.push_back(c);
      }
    }
    SparseRows units;
    for (const RowView row : as_support_vectors(expansion.kernel, rows_, expansion.training_rows, units))
      expansion.support_vectors.append(row);

    Weights weights{Matrix(expansion.training_rows.size(), members_.size()), std::move(expansion)};
    for (const BinaryMachine& machine : machines_) {
      for (std::size_t i = 0; i < machine.coefficients.size(); ++i) {
        if (machine.coefficients[i] == 0) continue;
        const std::size_t column = is_pairwise() && machine.costs[i] > 0 ? machine.classes[1] : machine.classes[0];
        weights.input(place_of[machine.examples[i]], column) = machine.coefficients[i];
      }
    }
    if (is_pairwise()) weights.pairs = std::move(pairs);
    return weights;
  }

  /// Scores from which the training examples get their predictions. One that all its machines put on the right side is
  /// predicted right, whatever the others say, so the model need only score the rest.
  Matrix training_scores(const Weights& weights) const {
    if (!weights.expansion) return {};
    Subset agreeing(examples_.size());
    for (const BinaryMachine& machine : machines_) {
      for (std::size_t i = 0; i < machine.decisions.size(); ++i) {
        if (machine.costs[i] * machine.decisions[i] > 0) ++agreeing[machine.examples[i]];
      }
    }
    const std::size_t classes = members_.size();
    Matrix scores(examples_.size(), classes);
    Subset unsettled;
    for (std::size_t e = 0; e < examples_.size(); ++e) {
      if (agreeing[e] == (is_pairwise() ? classes - 1 : classes)) {
        scores(e, *examples_[e].truth) = 1;
      } else {
        unsettled.push_back(e);
      }
    }
    if (unsettled.empty()) return scores;
    const ExpansionRule rule = is_pairwise() ? votes_of_pairs : sum_of_kernels;
    Matrix own = rule(weights, *weights.expansion, examples_.inputs(), unsettled, control_.cancellation);
    for (std::size_t i = 0; i < unsettled.size(); ++i) std::copy_n(&own(i, 0), classes, &scores(unsettled[i], 0));
    return scores;
  }

  Summary sum_of_summaries() const {
    Summary sum{{.seconds = stopwatch_.seconds(), .primal = 0, .dual = 0}, status::converged};
    Bounds origin{.passes = 1, .primal = 0, .dual = 0};
    const std::vector<std::string>& labels = training_.task->features().fitted().labels;
    for (const BinaryMachine& machine : machines_) {
      const Summary& own = machine.summary;
      sum.primal += own.primal;
      sum.dual += own.dual;
      sum.passes = std::max(sum.passes, own.passes);
      sum.oracle_calls += own.oracle_calls;
      const auto first = std::ranges::find_if(own.trace, [](const Bounds& bounds) { return bounds.passes > 0; });
      if (first != own.trace.end()) origin.primal += first->primal;
      if (own.status == status::converged || sum.status != status::converged) continue;
      sum.status = own.status;
      sum.reason = fmt::format("for {} against {}: {}", cite(labels[machine.classes[0]]),
                               is_pairwise() ? cite(labels[machine.classes[1]]) : "the rest", own.reason);
    }
    sum.trace = {origin, sum};
    return sum;
  }

  const Training& training_;
  const FitOptions& options_;
  const Control& control_;
  Control quiet_;  // for each machine
  const Examples& examples_;
  const ExampleRows& rows_;
  Stopwatch stopwatch_;
  std::vector<Subset> members_;  // of each class, but for those of no weight
  std::vector<BinaryMachine> machines_;
};

}  // namespace

Solution train_class_machines(const Training& training, const Control& control) {
  return ClassMachines(training, control).train();
}

}  // namespace ssvm
