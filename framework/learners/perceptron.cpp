// The averaged structured perceptron (Collins, 2002): after each wrong prediction y, w moves by
// Ψ(truth) − Ψ(y). The model is the mean of w over all visits, in which a move counts for the share of
// the visits that it lasted through.
#include <algorithm>

#include "learners/referee.hpp"
#include "search/search.hpp"
#include "support/random.hpp"

namespace ssvm {
namespace {

class Perceptron {
 public:
  explicit Perceptron(const Job& job)
      : job_(job),
        space_(job.space()),
        search_(job.problem),
        random_(job.options.seed),
        order_(job.examples),
        all_visits_(static_cast<double>(job.options.epochs) * static_cast<double>(order_.size())) {}

  Solution learn() && {
    Summary summary;
    bool is_whole = true;
    for (std::size_t epoch = 0; epoch < job_.options.epochs && is_whole; ++epoch) {
      // The moves of an epoch that was cut short still count.
      const bool has_visited_all = completes([&] { visit_all(); });
      is_whole = completes([&] { add_moves_to_mean(); }) && has_visited_all;
      ++summary.passes;
      job_.control.on_progress(summary);
    }
    require_finite(space_.inner(mean_, mean_));
    summary.status = is_whole ? status::fitted : status::interrupted;
    summary.reason = is_whole ? "" : cut_short;
    summary.oracle_calls = search_.oracle_calls();
    return {space_.weights(mean_), summary};
  }

 private:
  void visit_all() {
    random_.shuffle(order_);
    for (ExampleList rest = order_; !rest.empty();) {
      const ExampleList batch = space_.next_batch(rest);
      rest = rest.subspan(batch.size());
      space_.open_batch(w_, batch);
      // A batch that was cut short is closed too, or its moves would reach the mean twice.
      const bool is_whole = completes([&] {
        for (const std::size_t e : batch) visit(e);
      });
      space_.flush(w_);
      if (!is_whole) throw Cancelled();
    }
  }

  void visit(std::size_t e) {
    const double share = (all_visits_ - visits_) / all_visits_;
    ++visits_;
    ScoredExample& example = search_.example();
    example.load(e, space_.scores(w_, e, scratch_));
    search_.best();
    if (example.mistakes(search_.output()) == 0) return;
    Constraint& move = moves_.emplace_back(e, Constraint()).second;
    example.constraint(search_.output(), 1, move);
    for (double& coefficient : move.coefficients) coefficient *= job_.problem.examples.data().weight(e);
    space_.scatter(w_, e, move.entries, move.coefficients.data());
    for (double& coefficient : move.coefficients) coefficient *= share;
  }

  void add_moves_to_mean() {
    for (const auto& [e, move] : moves_) space_.scatter(mean_, e, move.entries, move.coefficients.data());
    moves_.clear();
    space_.flush(mean_);
  }

  const Job& job_;
  Space space_;
  Search search_;
  SpaceScratch scratch_;
  Random random_;
  Subset order_;
  double all_visits_;
  double visits_ = 0;
  Vector w_ = space_.zero();
  Vector mean_ = space_.zero();
  std::vector<std::pair<std::size_t, Constraint>> moves_;  // of this epoch, each times its share of the mean
};

}  // namespace

Solution learn_perceptron(const Job& job) { return Perceptron(job).learn(); }

}  // namespace ssvm
