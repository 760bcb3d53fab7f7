#pragma once

#include <functional>

#include "learners/summary.hpp"
#include "scoring/space.hpp"
#include "support/stopwatch.hpp"

namespace ssvm {

/// This process's part in a trial that several solve together. Only the leader gets the solution.
struct Share {
  bool is_leader() const { return index == 0; }
  /// Each process runs `work`, which fills its values, and the leader's then become the sums. Whatever ends the work of
  /// any process is thrown on the leader alone, so that the others can go on taking its orders.
  void sum_after(std::span<double> values, const std::function<void()>& work) const;

  std::size_t index = 0, count = 1;
  /// Replaces the leader's values with their sums over all the processes.
  std::function<void(std::span<double>)> sum = [](std::span<double>) {};
  /// Replaces every process's values with the leader's.
  std::function<void(std::span<double>)> broadcast = [](std::span<double>) {};
};

/// Keeps a learner's state from one process for the next, which then ends on the same bits as an unbroken run.
class Checkpoints {
 public:
  using State = std::function<void(Archive&)>;

  virtual ~Checkpoints() = default;
  /// Fills the state, if one of this very problem has been kept.
  virtual bool restore(const State& state) = 0;
  /// Called between a learner's steps. It need not keep each.
  virtual void offer(const State& state) = 0;
  /// Called between two steps, when the learner is about to be interrupted.
  virtual void save(const State& state) = 0;
};

/// How a caller follows and steers training. None of it changes the optimum of a convex problem.
struct Control {
  /// Called with each new pair of bounds.
  std::function<void(const Bounds&)> on_progress = [](const Bounds&) {};
  Cancellation cancellation = {};
  /// Once cancelled, a fit may take so long to reach a checkpoint, and as long again to prove its bounds.
  double grace_seconds = 0;
  /// Weights to start from, in this problem's own columns. With a kernel, `input` has a row for each input row.
  const Weights* start = nullptr;
  Checkpoints* checkpoints = nullptr;
  Share share = {};  // one-slack only
  /// Those that other fits of this kernel and intercept use too.
  SharedKernelValues kernel_values = {};
  /// That of a larger fit, if this one is a part of it and shares its time limit.
  std::optional<Stopwatch> clock = {};
  /// If set, it adds the held-out metrics of the best model so far to each new point of the trace.
  std::function<void(Weights, Bounds&)> measure = {};
};

}  // namespace ssvm
