// Each promise, for each learner and each solver of the tables, on each of some problems that it takes.
#include <atomic>
#include <set>

#include "harness/optima.hpp"
#include "learners/solver.hpp"
#include "model/evaluate.hpp"
#include "support/files.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

struct Posed {
  std::string name;  // of the case
  std::vector<std::string> sets;
};

std::vector<Posed> posed_problems() {
  std::vector<Posed> all;
  for (const std::string name : {"learners-binary", "learners-classes", "learners-chain"}) {
    for (const std::string kernel : {"linear", "rbf"}) {
      for (const std::string intercept : {"regularized", "free"})
        all.push_back({name, {"kernel.name=" + kernel, "objective.intercept=" + intercept}});
    }
  }
  // These have raw columns, such as a year or a length, beside their other features, or an L1 term, or both.
  for (const std::string name : {"raw-binary", "raw-classes", "raw-chain", "sparse-binary", "sparse-classes",
                                 "sparse-chain", "sparse-raw-binary", "sparse-raw-classes", "sparse-raw-chain"}) {
    for (const std::string penalty : {"linear", "squared"}) {
      for (const std::string intercept : {"regularized", "free"})
        all.push_back({name, {"objective.penalty=" + penalty, "objective.intercept=" + intercept}});
    }
  }
  const std::string partly_labelled = "data.unknown=3";
  for (const std::string& latent : {partly_labelled, std::string("features.hidden=2")})
    all.push_back({"learners-chain", {"kernel.name=linear", "objective.intercept=regularized", latent}});
  // This oracle cannot close the gap, so `auto` goes on to the relaxed problem.
  for (const std::string relaxation : {"lp", "auto"}) {
    for (const std::string name : {"graph", "sparse-graph"}) {
      all.push_back({name,
                     {"objective.rescaling=margin", "objective.c=2", "oracle.name=message-passing", "oracle.sweeps=1",
                      "objective.relaxation=" + relaxation}});
    }
  }
  return all;
}

struct Subject {
  std::string title;
  Trial trial;
  double optimum;  // NaN if there is no independent answer
};

std::vector<Subject> subjects_of(const Learner& learner) {
  std::vector<std::string> solver_names{"auto"};
  for (const Solver* solver :
       solvers_for(learner.surrogate != nullptr ? learner.surrogate->form : Surrogate::Form::hinge))
    solver_names.emplace_back(solver->name);
  std::vector<Subject> subjects;
  std::set<std::string> ids;
  for (const Posed& posed : posed_problems()) {
    for (const std::string& solver : solver_names) {
      const bool is_baseline = solver != "auto" && find_solver(solver)->is_baseline;
      if (is_baseline && posed.name.starts_with("raw-")) continue;
      std::vector<std::string> sets = posed.sets;
      sets.insert(sets.end(), {std::string("learner.name=") + learner.name, "solver.name=" + solver,
                               is_baseline ? "solver.tolerance=5e-3" : "solver.tolerance=1e-4"});
      try {
        Trial trial = plan_of(case_file(posed.name), sets).trials.at(0);
        if (!ids.insert(trial.id).second) continue;
        const double optimum = trial.task->train().is_latent() ? NAN : optimum_of(posed.name, trial).value_or(NAN);
        subjects.push_back({posed.name + testing::PrintToString(sets), std::move(trial), optimum});
      } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): it does not take this problem
      }
    }
  }
  return subjects;
}

void expect_true_bounds(const Summary& summary, double optimum) {
  std::vector<Bounds> all = summary.trace;
  all.push_back(summary);
  for (const Bounds& bounds : all) {
    EXPECT_FALSE(bounds.primal < optimum * (1 - 1e-8)) << bounds.primal << " for " << optimum;
    if (summary.status != status::relaxed) {
      EXPECT_FALSE(bounds.dual > optimum * (1 + 1e-8)) << bounds.dual << " for " << optimum;
    }
  }
}

std::vector<double> numbers_of(const Fit& fit) {
  const Weights& weights = fit.model.weights;
  std::vector<double> numbers{fit.summary.passes, fit.summary.oracle_calls};
  const auto add = [&](const auto& more) { numbers.insert(numbers.end(), more.begin(), more.end()); };
  for (const Matrix* matrix : {&weights.input, &weights.intercept, &weights.edge, &weights.constant})
    add(matrix->values);
  if (weights.expansion) add(weights.expansion->support_vectors.value);
  if (weights.pairs) add(weights.pairs->intercepts);
  for (const double bound : {fit.summary.primal, fit.summary.dual}) numbers.push_back(std::isnan(bound) ? -1 : bound);
  return numbers;
}

void expect_same_bits(const Fit& one, const Fit& other) {
  EXPECT_EQ(one.summary.status, other.summary.status);
  EXPECT_TRUE(numbers_of(one) == numbers_of(other));
}

/// A fit that gets a signal when it asks for the n-th time. Null if it has no model by then.
std::optional<Fit> signalled_at(std::size_t n, const Trial& trial, Control control, std::size_t* polls = nullptr) {
  std::atomic<std::size_t> count = 0;
  control.cancellation = Cancellation([&] { return ++count >= n; });
  std::optional<Fit> fit;
  completes([&] { fit = trial.fit(control); });
  if (polls != nullptr) *polls = count;
  return fit;
}

class EveryLearner : public testing::TestWithParam<const Learner*> {
 protected:
  void for_each_subject(const std::function<void(const Subject&)>& check) const {
    const std::vector<Subject> subjects = subjects_of(*GetParam());
    ASSERT_FALSE(subjects.empty()) << "it takes none of the problems, so add one that it does";
    for (const Subject& subject : subjects) {
      SCOPED_TRACE(subject.title);
      check(subject);
    }
  }

  Random random{0};
};

TEST_P(EveryLearner, ProvesTheOptimumOfAnIndependentSolver) {
  bool has_answer = false;
  for_each_subject([&](const Subject& subject) {
    const Summary summary = subject.trial.fit().summary;
    const FitOptions& options = subject.trial.options;
    if (!options.has_objective() || subject.trial.task->train().is_latent()) {
      EXPECT_EQ(summary.status, options.has_objective() ? "local" : "fitted") << summary.reason;
      EXPECT_TRUE(std::isnan(summary.dual));
      return;
    }
    has_answer = has_answer || !std::isnan(subject.optimum);
    EXPECT_EQ(summary.status, options.relaxation ? "relaxed" : "converged") << summary.reason;
    EXPECT_LE(summary.gap(), options.tolerance);
    expect_true_bounds(summary, subject.optimum);
  });
  EXPECT_EQ(has_answer, GetParam()->surrogate != nullptr) << "give its objective to tests/cases/solve.py";
}

TEST_P(EveryLearner, KeepsItsBoundsAndItsBitsThroughSignals) {
  for_each_subject([&](const Subject& subject) {
    std::size_t polls = 0;
    const Fit whole = signalled_at(SIZE_MAX, subject.trial, {}, &polls).value_or(Fit());
    // With no grace, the step in hand is abandoned.
    for (const double grace_seconds : {HUGE_VAL, 0.0}) {
      KeptState kept(SIZE_MAX);
      const Control control{.grace_seconds = grace_seconds, .checkpoints = &kept};
      for (int signal = 0; signal < 3; ++signal) {
        const std::optional<Fit> cut = signalled_at(1 + random.below(1 + polls / 2), subject.trial, control);
        if (cut) expect_true_bounds(cut->summary, subject.optimum);
        EXPECT_TRUE(cut || !subject.trial.options.takes_steps()) << "it has saved no model";
      }
      expect_same_bits(subject.trial.fit(control), whole);
    }
  });
}

TEST_P(EveryLearner, GoesOnAfterAKillAndEndsOnTheSameBits) {
  for_each_subject([&](const Subject& subject) {
    KeptState counter(SIZE_MAX);
    const Fit whole = subject.trial.fit({.checkpoints = &counter});
    ASSERT_EQ(counter.offers > 0, subject.trial.options.takes_steps());
    if (counter.offers == 0) return;
    for (const std::size_t last_offer :
         {random.below(counter.offers), random.below(counter.offers), counter.offers - 1}) {
      KeptState kept(last_offer);
      with_threads(1, [&] { subject.trial.fit({.checkpoints = &kept}); });
      expect_same_bits(subject.trial.fit({.checkpoints = &kept}), whole);
      EXPECT_LE(kept.offers, 2 * counter.offers - last_offer) << "it has repeated some steps";
    }
  });
}

TEST_P(EveryLearner, GivesTheSameBitsOnOneAndTwoThreads) {
  for_each_subject([&](const Subject& subject) {
    std::array<Fit, 2> fits;
    for (const std::size_t threads : {1, 2}) with_threads(threads, [&] { fits[threads - 1] = subject.trial.fit(); });
    expect_same_bits(fits[0], fits[1]);
  });
}

TEST_P(EveryLearner, StartsFromAModelOrSaysThatItCannot) {
  for_each_subject([&](const Subject& subject) {
    const Fit earlier = subject.trial.fit();
    Trial trial = subject.trial;
    if (!trial.options.takes_steps()) {
      EXPECT_THAT(refusal([&] { trial.start_from(earlier.model); }), HasSubstr("cannot start"));
      return;
    }
    trial.start_from(earlier.model);
    const Control control{.start = trial.start.get()};
    const Fit warm = trial.fit(control);
    EXPECT_EQ(warm.summary.status, earlier.summary.status) << warm.summary.reason;
    expect_true_bounds(warm.summary, subject.optimum);
    trial.options.max_passes = 2;
    trial.options.epochs = 1;
    const Fit brief = trial.fit(control);
    EXPECT_FALSE(numbers_of(brief) == numbers_of(trial.fit())) << "the start has made no difference";
    if (earlier.summary.status == status::converged) {
      EXPECT_LE(brief.summary.primal, earlier.summary.primal * (1 + 1e-6));
    }
  });
}

TEST_P(EveryLearner, KeepsItsStartIfItIsCutShortAtOnce) {
  for_each_subject([&](const Subject& subject) {
    const Fit earlier = subject.trial.fit();
    if (earlier.summary.status != status::converged) return;
    Trial trial = subject.trial;
    trial.start_from(earlier.model);
    const Control control{.grace_seconds = HUGE_VAL, .start = trial.start.get()};
    const Problem problem = trial.problem(trial.task->train());
    const auto predictions_of = [&](const Fit& fit) {
      return evaluate(problem, fit.model, problem.examples.data().all()).predicted;
    };
    EXPECT_EQ(predictions_of(signalled_at(1, trial, control).value_or(Fit())), predictions_of(earlier));
    trial.options.max_seconds = 1e-12;
    EXPECT_LE(trial.fit(control).summary.primal, earlier.summary.primal * (1 + 1e-6));
  });
}

TEST_P(EveryLearner, GivesTheSameBitsWhileItsTraceIsMeasured) {
  for_each_subject([&](const Subject& subject) {
    const Fit measured =
        subject.trial.fit({.measure = [](const Weights& /*weights*/, Bounds& point) { point.test = 1; }});
    expect_same_bits(measured, subject.trial.fit());
    const std::vector<Bounds>& trace = measured.summary.trace;
    EXPECT_TRUE(std::ranges::is_sorted(trace, {}, &Bounds::oracle_calls));
    EXPECT_TRUE(std::ranges::is_sorted(trace, {}, &Bounds::cpu_seconds));
    if (trace.size() > 2 && !subject.trial.options.splits_classes()) {
      EXPECT_GT(std::ranges::count(trace, 1, &Bounds::test), 0);
    }
  });
}

TEST_P(EveryLearner, HasItsRowInTheManual) {
  const std::string page = read_bytes(source_path("docs/learners.md"));
  EXPECT_THAT(page.substr(0, page.find("## The CRF")), HasSubstr(std::string("`") + GetParam()->name + "`"));
}

INSTANTIATE_TEST_SUITE_P(Promises, EveryLearner, testing::ValuesIn(learners::all), [](const auto& tested) {
  std::string name = tested.param->name;
  std::ranges::replace(name, '-', '_');
  return name;
});

TEST(Promises, EverySolverIsHeldToAnIndependentAnswer) {
  std::set<const Solver*> held;
  for (const Learner* learner : learners::all) {
    for (const auto& [title, trial, optimum] : subjects_of(*learner)) {
      if (std::isnan(optimum) || trial.options.splits_classes()) continue;
      const Surrogate& surrogate = trial.options.relaxation == Relaxation::lp ? relaxed_hinge : *learner->surrogate;
      held.insert(&solver_for(surrogate.form, trial.options.solver));
    }
  }
  for (const Solver* solver : solvers)
    EXPECT_TRUE(held.contains(solver)) << solver->name << " takes none of the problems";
}

TEST(Promises, ABaselineKeepsTrueBoundsOnRawColumns) {
  for (const Solver* solver : solvers) {
    if (!solver->is_baseline) continue;
    for (const std::string name : {"raw-binary", "raw-classes", "raw-chain"}) {
      const Trial trial = plan_of(case_file(name), {"learner.name=svm", std::string("solver.name=") + solver->name,
                                                    "objective.intercept=regularized", "objective.penalty=linear",
                                                    "solver.max_passes=200"})
                              .trials.at(0);
      const std::optional<double> optimum = optimum_of(name, trial);
      ASSERT_TRUE(optimum.has_value());
      expect_true_bounds(trial.fit().summary, optimum.value_or(NAN));
    }
  }
}

}  // namespace
}  // namespace ssvm::test
