// One-vs-one and one-vs-rest, as a combinator over fits on two classes. A machine that has not been trained is w = 0,
// or else the start's, so there is a whole model at any moment.
#include "model/machines/class_machines.hpp"

#include "learners/combinators/checkpoint_parts.hpp"
#include "model/machines/joined_weights.hpp"
#include "support/parallel.hpp"

namespace ssvm {
namespace {

/// The trace has so many points at most, beside its first and last.
constexpr std::size_t points_in_trace = 100;

std::vector<Contestants> sides_of_machines(Learner::Machines machines, std::size_t classes) {
  std::vector<Contestants> sides;
  for (std::size_t a = 0; a < classes; ++a) {
    if (machines == Learner::Machines::for_classes) {
      sides.push_back({a, std::nullopt});
    } else {
      for (std::size_t b = a + 1; b < classes; ++b) sides.push_back({a, b});
    }
  }
  return sides;
}

class ClassMachines {
 public:
  ClassMachines(const Training& training, const Control& control)
      : training_(training),
        control_(control),
        binary_(training),
        sides_(sides_of_machines(training.options.learner->machines, binary_.members().size())),
        parts_(control.checkpoints, [this](Archive& archive) { archive(clock_, machines_, trace_, finished_); }) {
    machines_.reserve(sides_.size());
    for (const Contestants sides : sides_) machines_.push_back(binary_.untrained(sides));
    trace_.push_back(sum_of_bounds());
    trace_.front().passes = 1;
  }

  Solution train() && {
    parts_.restore();
    const bool is_whole = completes([&] { parallel_jobs(machines_.size(), [&](std::size_t m) { train_machine(m); }); });
    if (!is_whole) {
      parts_.save_finished();
      fill_in_unfinished();
    }
    Solution solution{join_machines(training_, binary_.members(), sides_, machines_)};
    const bool is_scored = is_whole && completes([&] { solution.input_scores = training_scores(solution.weights); });
    solution.summary = summary();
    if (!is_scored) solution.summary.end(Cause::signal);
    control_.on_progress(solution.summary);
    return solution;
  }

 private:
  void train_machine(std::size_t m) {
    if (machines_[m].summary.cause != Cause::none) return;
    control_.cancellation.check();
    CheckpointParts::Part part(parts_, m);
    Control control = part.in(control_);
    control.on_progress = Control().on_progress;
    control.clock = clock_;
    control.measure = {};
    BinaryMachine machine = binary_.fit(sides_[m], std::move(control));
    if (machine.summary.cause != Cause::signal) return part.finish([&] { keep(m, std::move(machine)); });
    // The next run goes on from its checkpoint, but until then it is the best that there is.
    const std::scoped_lock lock(mutex_);
    if (machine.summary.primal < machines_[m].summary.primal) interrupted_[m] = std::move(machine);
    throw Cancelled();
  }

  void fill_in_unfinished() {
    for (std::size_t m = 0; m < machines_.size(); ++m) {
      if (interrupted_.contains(m)) {
        machines_[m] = std::move(interrupted_[m]);
      } else if (control_.start != nullptr && machines_[m].summary.cause == Cause::none) {
        machines_[m] = binary_.unmeasured(sides_[m], *control_.start);
      }
    }
  }

  void keep(std::size_t m, BinaryMachine machine) {
    machines_[m] = std::move(machine);
    if (++finished_ % (1 + machines_.size() / points_in_trace) != 0) return;
    trace_.push_back(sum_of_bounds());
    control_.on_progress(trace_.back());
  }

  Bounds sum_of_bounds() const {
    Bounds sum{.seconds = clock_.seconds(), .primal = 0, .dual = 0};
    for (const BinaryMachine& machine : machines_) {
      sum.primal += machine.summary.primal;
      sum.dual += machine.summary.dual;
      sum.cpu_seconds += machine.summary.cpu_seconds;
      sum.oracle_calls += machine.summary.oracle_calls;
      sum.passes = std::max(sum.passes, machine.summary.passes);
    }
    return sum;
  }

  /// It has the cause of the first machine that has fallen short, if any has.
  Summary summary() const {
    Summary sum{sum_of_bounds()};
    sum.end(Cause::gap_closed);
    const std::vector<std::string>& labels = training_.task->features().fitted().labels;
    for (std::size_t m = 0; m < machines_.size(); ++m) {
      const Summary& own = machines_[m].summary;
      if (!own.has_fallen_short() || sum.cause != Cause::gap_closed) continue;
      const auto [positive, negative] = sides_[m];
      sum.end(own.cause);
      sum.reason = fmt::format("for {} against {}: {}", cite(labels[positive]),
                               negative ? cite(labels[*negative]) : "the rest", own.reason);
    }
    sum.trace = trace_;
    sum.trace.push_back(sum);
    sum.prove_trace();
    return sum;
  }

  /// Scores from which a kernel model's training examples get their predictions. One that all its machines put on the
  /// right side is predicted right, whatever the others say, so the model need only score the rest.
  Matrix training_scores(const Weights& weights) const {
    if (training_.options.is_linear() || !weights.expansion) return {};
    const Examples& examples = training_.task->train();
    const std::size_t classes = binary_.members().size();
    std::vector<bool> is_settled(examples.size());
    for (const Subset& members : binary_.members()) {
      for (const std::size_t e : members) is_settled[e] = true;
    }
    for (const BinaryMachine& machine : machines_) {
      for (const std::size_t e : machine.doubtful) is_settled[e] = false;
    }
    Matrix scores(examples.size(), classes);
    Subset unsettled;
    for (std::size_t e = 0; e < examples.size(); ++e) {
      if (is_settled[e]) {
        scores(e, *examples[e].truth) = 1;
      } else {
        unsettled.push_back(e);
      }
    }
    if (unsettled.empty()) return scores;
    const ExpansionRule rule = weights.pairs ? votes_of_pairs : sum_of_kernels;
    Matrix own = rule(weights, *weights.expansion, examples.inputs(), unsettled, control_.cancellation);
    for (std::size_t i = 0; i < unsettled.size(); ++i) std::copy_n(&own(i, 0), classes, &scores(unsettled[i], 0));
    return scores;
  }

  const Training& training_;
  const Control& control_;
  Stopwatch clock_;
  BinaryMachines binary_;
  std::vector<Contestants> sides_;
  std::vector<BinaryMachine> machines_;  // as in sides_
  std::vector<Bounds> trace_;
  std::size_t finished_ = 0;
  CheckpointParts parts_;
  std::mutex mutex_;
  std::map<std::size_t, BinaryMachine> interrupted_;
};

}  // namespace

Solution train_class_machines(const Training& training, const Control& control) {
  return ClassMachines(training, control).train();
}

}  // namespace ssvm
