#pragma once

#include "learners/referee.hpp"

namespace ssvm {

/// Runs one solver until it has become so slow that another should go on from its model.
class Takeover final : public ConvexSolver {
 public:
  /// The model is null for a solver whose state is about to be read.
  using MakeSecond = std::function<std::unique_ptr<ConvexSolver>(const Weights* model)>;

  Takeover(std::unique_ptr<ConvexSolver> first, std::function<bool()> is_due, MakeSecond make_second, Referee& referee)
      : solver_(std::move(first)),
        is_due_(std::move(is_due)),
        make_second_(std::move(make_second)),
        referee_(referee) {}

  void begin(const Weights* start) override { solver_->begin(start); }

  void step() override {
    if (is_second_ || !is_due_()) return solver_->step();
    solver_->recompute_dual();
    referee_.drop_running_dual();
    const Weights model = solver_->model();
    take_over(&model);
  }

  void serialize(Archive& archive) override {
    bool is_second = is_second_;
    archive(is_second);
    if (is_second && !is_second_) take_over(nullptr);
    archive(*solver_);
  }

  Weights model() override { return solver_->model(); }
  void recompute_dual() override { solver_->recompute_dual(); }
  Violator known_violator(std::size_t i, const ssvm_scores& scores) override {
    return solver_->known_violator(i, scores);
  }

 private:
  void take_over(const Weights* model) {
    solver_ = make_second_(model);
    is_second_ = true;
  }

  std::unique_ptr<ConvexSolver> solver_;
  std::function<bool()> is_due_;
  MakeSecond make_second_;
  Referee& referee_;
  bool is_second_ = false;
};

}  // namespace ssvm
