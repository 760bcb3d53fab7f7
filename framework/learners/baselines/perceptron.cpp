// The averaged structured perceptron (Collins, 2002): after each wrong prediction y, w moves by
// Ψ(truth) − Ψ(y). The model is the mean of w over all visits, in which a move counts for the share of
// the visits that it lasted through.
#include "learners/baselines/perceptron.hpp"

#include <algorithm>

#include "learners/completions.hpp"
#include "learners/driver.hpp"
#include "search/search.hpp"
#include "support/random.hpp"

namespace ssvm {
namespace {

class Perceptron {
 public:
  Perceptron(const Job& job, Space& space, std::size_t epochs)
      : job_(job),
        space_(space),
        separator_(make_separator(job.problem)),
        completer_(job.problem),
        random_(job.options.seed),
        order_(job.examples),
        all_visits_(static_cast<double>(epochs) * static_cast<double>(order_.size())) {}

  bool is_done() const { return visits_ >= all_visits_; }
  const Vector& mean() const { return mean_; }
  std::uint64_t oracle_calls() const { return separator_->oracle_calls() + completer_.oracle_calls(); }
  void serialize(Archive& archive) { archive(random_, order_, visits_, w_, mean_); }

  void start_at(const Weights& start) {
    w_ = space_.vector_of(start, job_.examples);
    mean_ = w_;
  }

  /// The moves of an epoch that was cut short still count.
  void run_epoch() {
    const bool is_whole = completes([&] { visit_all(); });
    add_moves_to_mean();
    require_finite(space_.inner(mean_, mean_));
    if (!is_whole) throw Cancelled();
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
    const ssvm_scores scores = space_.scores(w_, e, scratch_);
    if (job_.problem.examples.is_latent(e)) complete_truth(e, scores);
    separator_->load(e, scores);
    Constraint mistake;
    if (!separator_->find_mistake(mistake)) return;
    Constraint& move = moves_.emplace_back(e, std::move(mistake)).second;
    for (double& coefficient : move.coefficients) coefficient *= job_.problem.examples.data().weight(e);
    space_.scatter(w_, e, move.entries, move.coefficients.data());
    for (double& coefficient : move.coefficients) coefficient *= share;
  }

  /// Hidden states stay in their clusters until w has seen every example, as a model to start from has.
  void complete_truth(std::size_t e, const ssvm_scores& scores) {
    const bool has_seen_all = job_.control.start != nullptr || visits_ > static_cast<double>(order_.size());
    Constraint unused;
    completer_.load(e, scores);
    job_.completions->complete(completer_, e, has_seen_all ? Hidden::free : Hidden::kept, unused);
  }

  void add_moves_to_mean() {
    for (const auto& [e, move] : moves_) space_.scatter(mean_, e, move.entries, move.coefficients.data());
    moves_.clear();
    space_.flush(mean_);
  }

  const Job& job_;
  Space& space_;
  std::unique_ptr<Separator> separator_;
  Search completer_;  // of truths that are only partly seen
  SpaceScratch scratch_;
  Random random_;
  Subset order_;
  double all_visits_;
  double visits_ = 0;
  Vector w_ = space_.zero();
  Vector mean_ = space_.zero();
  std::vector<std::pair<std::size_t, Constraint>> moves_;  // of this epoch, each times its share of the mean
};

/// A step is an epoch.
class PerceptronEpochs final : public ConvexSolver {
 public:
  PerceptronEpochs(const Job& job, Space& space, Referee& referee)
      : space_(space), referee_(referee), perceptron_(job, space, job.options.epochs) {}

  void begin(const Weights* start) override {
    if (start != nullptr) perceptron_.start_at(*start);
  }

  void step() override {
    referee_.count_pass();
    const std::uint64_t earlier_calls = perceptron_.oracle_calls();
    const bool is_whole = completes([&] { perceptron_.run_epoch(); });
    referee_.count_oracle_calls(perceptron_.oracle_calls() - earlier_calls);
    if (!is_whole) throw Cancelled();
    if (perceptron_.is_done()) referee_.stop(Cause::work_done);
  }

  void serialize(Archive& archive) override { archive(perceptron_); }
  Weights model() override { return space_.weights(perceptron_.mean()); }

 private:
  Space& space_;
  Referee& referee_;
  Perceptron perceptron_;
};

std::unique_ptr<ConvexSolver> make_epochs(const Job& job, Space& space, Referee& referee) {
  return std::make_unique<PerceptronEpochs>(job, space, referee);
}

Solution learn_perceptron(const Job& job) { return Driver(job, make_epochs).run(); }

}  // namespace

const Learner learners::perceptron{.name = "perceptron", .learn = learn_perceptron, .own_option = "epochs"};

Vector perceptron_weights(const Job& job, Space& space, std::size_t epochs) {
  Perceptron perceptron(job, space, epochs);
  while (!perceptron.is_done()) perceptron.run_epoch();
  return perceptron.mean();
}

}  // namespace ssvm
