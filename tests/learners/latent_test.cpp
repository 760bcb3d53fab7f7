#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "harness/outputs.hpp"
#include "harness/samples.hpp"
#include "harness/trials.hpp"
#include "model/predictor.hpp"

namespace ssvm::test {
namespace {

using Sets = std::vector<std::string>;

/// With ? for about a third of the labels, but for those of the first example.
std::string with_unknowns(const std::string& sequences, Random& random) {
  std::string text;
  const std::vector<std::string> lines = lines_of(sequences);
  for (std::size_t i = 0; i < lines.size(); ++i)
    text += (i >= 3 && random.below(3) == 0 ? "?" + lines[i].substr(lines[i].find(' ')) : lines[i]) + '\n';
  return text;
}

double squared_norm_of(const Weights& weights) {
  double sum = 0;
  for (const Matrix* matrix : {&weights.edge, &weights.constant, &weights.intercept}) {
    for (const double weight : matrix->values) sum += weight * weight;
  }
  const Matrix& input = weights.input;
  for (std::size_t r = 0; r < input.rows; ++r) {
    for (std::size_t s = 0; s < input.rows; ++s) {
      double product = r == s ? 1 : 0;
      if (const auto& expansion = weights.expansion) {
        const SparseRows& vectors = expansion->support_vectors;
        product = expansion->kernel.values(std::array{vectors[r]}, std::array{vectors[s]}, vectors.width)(0, 0);
      }
      for (std::size_t c = 0; c < input.columns; ++c) sum += product * input(r, c) * input(s, c);
    }
  }
  return sum;
}

/// The objective that is not convex, under the Hamming loss, by brute force.
double objective_of(const Trial& trial, const Model& model) {
  const Examples& examples = trial.task->train();
  const Problem problem = trial.problem(examples);
  std::vector<double> slacks(examples.size());
  model.score(examples.inputs(), examples.data().all(), [&](std::size_t e, const ssvm_scores& scores) {
    ScoredExample example(problem);
    example.load(e, scores);
    const std::size_t hidden = example.task().states / model.fitted.labels.size();
    std::map<double, double> best_by_loss;
    for (const States& y : all_outputs(example)) {
      double loss = 0;
      for (std::size_t t = 0; t < y.size(); ++t) {
        const std::string label = examples[e].example->labels[t];
        loss += label != "?" && label != model.fitted.labels[y[t] / hidden] ? 1 : 0;
      }
      double& best = best_by_loss.try_emplace(loss, forbidden).first->second;
      best = std::max(best, example.score_of_terms(y));
    }
    const Violation violation({.rescaling = trial.options.rescaling, .truth_score = best_by_loss.at(0)});
    for (const auto& [loss, score] : best_by_loss) slacks[e] = std::max(slacks[e], violation(loss, score));
  });
  return squared_norm_of(model.weights) / 2 + trial.options.cost() * std::reduce(slacks.begin(), slacks.end());
}

TEST(Latent, TheObjectiveNeverRisesAndBoundsThatOfTheModel) {
  const Scratch scratch;
  Random random(1);
  const std::string whole = random_sequences(random, 14, 4, 3);
  const std::string partial = "data.train=" + scratch.write("partial", with_unknowns(whole, random));
  const std::vector<Sets> structures{
      {case_data("classes.txt"), "features.hidden=3"},
      {"data.train=" + scratch.write("whole", whole), "features.name=chain", "features.hidden=2"},
      {partial, "features.name=chain"},
      {partial, "features.name=chain", "features.hidden=2"},
      {partial, "features.name=graph", "data.train_edges=" + scratch.write("edges", random_edges(random, whole))}};
  for (const Sets& structure : structures) {
    Sets sets{"objective.rescaling=margin,slack", "kernel.name=linear,rbf", "solver.name=n-slack,one-slack"};
    sets.insert(sets.end(), structure.begin(), structure.end());
    const Plan plan = plan_for(sets);
    for (std::size_t i = 0; i < plan.trials.size(); ++i) {
      SCOPED_TRACE(testing::PrintToString(sets) + plan.describe(i));
      const auto [model, summary, scores] = plan.trials[i].fit();
      EXPECT_EQ(summary.status, "local") << summary.reason;
      EXPECT_TRUE(std::isnan(summary.gap()));
      for (std::size_t r = 1; r < summary.rounds.size(); ++r) {
        const Bounds& round = summary.rounds[r];
        EXPECT_LE(round.primal, summary.rounds[r - 1].primal + (round.primal - round.dual));
      }
      const double objective = objective_of(plan.trials[i], model);
      EXPECT_THAT(summary.primal, AllOf(testing::Ge(objective - 1e-9), testing::Le(1.02 * objective)));
    }
  }
}

TEST(Latent, OneHiddenStateIsTheConvexProblem) {
  for (const char* file : {"classes.txt", "sequences.txt"}) {
    const TrialResult plain = train_with({case_data(file)});
    const TrialResult one = train_with({case_data(file), "features.hidden=1"});
    EXPECT_EQ(one.record.summary.status, "converged");
    EXPECT_EQ(one.record.summary.primal, plain.record.summary.primal);
  }
}

TEST(Latent, HiddenStatesLetALinearModelLearnExclusiveOr) {
  const Scratch scratch;
  Random random(0);
  std::string text;
  for (int i = 0; i < 80; ++i) {
    const double first = i % 2 * 2 - 1 + random.normal() / 5;
    const double second = i / 2 % 2 * 2 - 1 + random.normal() / 5;
    text += fmt::format("{} 1:{} 2:{}\n", i % 2 == i / 2 % 2 ? "same" : "other", first, second);
  }
  const std::string data = "data.train=" + scratch.write("d", text);
  for (const std::string learner : {"svm", "perceptron"}) {
    SCOPED_TRACE(learner);
    const TrialRecord record =
        train_with({data, "features.hidden=2", "evaluation.folds=2", "learner.name=" + learner}).record;
    EXPECT_EQ(record.metric("cv", "error"), 0);
    EXPECT_EQ(record.metric("cv", "auc"), 1);
  }
  EXPECT_GT(train_with({data}).record.metric("train", "error"), 0.2);
}

TEST(Latent, AlternativesSpeakOfVisibleLabels) {
  const Trial trial = plan_for({case_data("sequences.txt"), "features.hidden=2"}).trials[0];
  const Predictor predictor(trial.fit().model, plugins());
  const auto examples = predictor.bind(only(trial.task->train().data(), {1}));
  const Problem problem = trial.problem(*examples);
  std::map<Sets, double> best;
  predictor.model().score(examples->inputs(), {0}, [&](std::size_t e, const ssvm_scores& scores) {
    ScoredExample example(problem);
    example.load(e, scores);
    for (const States& y : all_outputs(example)) {
      Sets labels;
      for (const std::int32_t state : y) labels.push_back(predictor.model().fitted.labels[state / 2]);
      double& score = best.try_emplace(labels, forbidden).first->second;
      score = std::max(score, example.score(y));
    }
  });
  const auto outputs = predictor.best_outputs(*examples, {0}, 1000, false)[0].outputs;
  ASSERT_EQ(outputs.size(), best.size());
  const auto [names, scores] = predictor.line_scores(*examples);
  for (const auto& [labels, score] : outputs) EXPECT_NEAR(score, best.at(labels), 1e-9);
  for (std::size_t c = 0; c < names.size(); ++c) {
    const auto has_it = [&](const Predictor::Alternative& output) { return output.labels[1] == names[c]; };
    EXPECT_NEAR(scores(1, c), std::ranges::find_if(outputs, has_it)->score, 1e-9);
  }
  const Sets truth(examples->data().labels.begin(), examples->data().labels.end());
  EXPECT_NEAR(predictor.best_outputs(*predictor.bind_given(examples->data()), {0}, 1, true)[0].outputs[0].score,
              best.at(truth), 1e-9);
}

TEST(Latent, UnknownPositionsCountInNoMetric) {
  const Scratch scratch;
  const std::string train =
      scratch.write("train", "a B-X\nb I-X\nc O\n\nc O\na ?\nb I-X\n\nc O\nb I-X\nc ?\n\nc ?\n\na B-X\nc O\n");
  const std::string test = scratch.write("test", "a B-X\nc O\nc B-X\nc O\na ?\nb I-X\n\na ?\n");
  const Plan plan = plan_for({"data.train=" + train, "data.test=" + test, "objective.c=10",
                              "data.template=" + scratch.write("t", "B\nU:%x[0,0]\n")});
  EXPECT_THAT(texts_of(plan.notes), testing::Contains(HasSubstr("count as unknown too (1 time")));
  const TrialResult result = run_trial(plan.trials[0]);
  EXPECT_THAT(model_of(result).fitted.labels, ElementsAre("B-X", "I-X", "O"));
  EXPECT_THAT(result.held_out.at("test").predicted, ElementsAre("B-X", "O", "O", "O", "B-X", "I-X", "B-X"));
  EXPECT_DOUBLE_EQ(result.record.metric("test", "error"), 1.0 / 5);
  EXPECT_DOUBLE_EQ(result.record.metric("test", "loss"), 1);
  // Without the unknown position, the truth has three chunks, and two of them are found.
  EXPECT_DOUBLE_EQ(result.record.metric("test", "chunk_f1"), 4.0 / 5);
  EXPECT_DOUBLE_EQ(result.record.metric("test", "balanced_accuracy"), 2.5 / 3);
  EXPECT_EQ(by_label(result.held_out.at("test")).at(0).count(), 3);
}

TEST(Latent, AFileWithNoKnownLabelIsRefused) {
  const Scratch scratch;
  const std::string none = scratch.write("none", "? qid:1 1:1\n? qid:1 2:1\n");
  EXPECT_THAT(refusal([&] { plan_for({"data.train=" + none}); }),
              AllOf(HasSubstr("none:1"), HasSubstr("no label is known")));
  EXPECT_THAT(refusal([&] { plan_for({case_data("sequences.txt"), "data.test=" + none}); }),
              HasSubstr("none:1: no label is known"));
}

TEST(Latent, APluginDeclaresItsOwn) {
  const Scratch scratch;
  Random random(0);
  std::string text;
  for (std::size_t e = 0; e < 40; ++e) {
    const std::size_t lines = 2 + random.below(3);
    const std::size_t motif = e % 2 == 1 ? random.below(lines) : lines;
    for (std::size_t line = 0; line < lines; ++line)
      text += fmt::format("{} qid:{} {}:1\n", e % 2 == 1 ? "yes" : "no", e, line == motif ? 9 : 1 + random.below(3));
  }
  const TrialRecord record =
      train_with({"data.train=" + scratch.write("d", text), "features.name=motifs", "objective.intercept=none"}).record;
  EXPECT_EQ(record.summary.status, "local");
  EXPECT_EQ(record.metric("train", "error"), 0);
}

}  // namespace
}  // namespace ssvm::test
