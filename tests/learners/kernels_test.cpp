#include <fmt/format.h>

#include <cmath>

#include "harness/trials.hpp"
#include "model/predictor.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace ssvm::test {
namespace {

using Points = std::vector<std::pair<double, double>>;

Points random_points(std::size_t count, std::uint64_t seed) {
  Random random(seed);
  Points points(count);
  for (auto& point : points) point = {random.normal(), random.normal()};
  return points;
}

std::string label_of(const std::pair<double, double>& point) {
  return point.first * point.second > 0 ? "a" : point.first > 0 ? "b" : "c";
}

std::string as_features(const Points& points) {
  std::string text;
  for (const auto& point : points) text += fmt::format("{} 1:{} 2:{}\n", label_of(point), point.first, point.second);
  return text;
}

std::string as_kernel(const Points& points, const Points& training, bool with_serial) {
  std::string text;
  for (std::size_t i = 0; i < points.size(); ++i) {
    text += label_of(points[i]) + (with_serial ? fmt::format(" 0:{}", i + 1) : "");
    for (std::size_t j = 0; j < training.size(); ++j) {
      const double distance = std::hypot(points[i].first - training[j].first, points[i].second - training[j].second);
      text += fmt::format(" {}:{}", j + 1, std::exp(-0.7 * distance * distance));
    }
    text += '\n';
  }
  return text;
}

TEST(Precomputed, GivesWhatItsKernelGives) {
  const Scratch scratch;
  const Points train = random_points(60, 1);
  const Points test = random_points(25, 2);
  const auto result_of = [&](const std::string& kernel, const std::string& train_text, const std::string& test_text) {
    return train_with({"data.train=" + scratch.write("a", train_text), "data.test=" + scratch.write("b", test_text),
                       "kernel.name=" + kernel, "kernel.gamma=0.7", "solver.tolerance=1e-8", "evaluation.folds=3"});
  };
  const TrialResult direct = result_of("rbf", as_features(train), as_features(test));
  for (const bool with_serial : {true, false}) {
    const TrialResult given =
        result_of("precomputed", as_kernel(train, train, with_serial), as_kernel(test, train, with_serial));
    EXPECT_NEAR(given.record.summary.primal, direct.record.summary.primal, 1e-6);
    EXPECT_EQ(given.held_out.at("test").predicted, direct.held_out.at("test").predicted);
    EXPECT_EQ(given.held_out.at("cv").predicted, direct.held_out.at("cv").predicted);
  }
}

TEST(Precomputed, SerialNumbersMayBeAShuffledSubset) {
  const Scratch scratch;
  const Points all = random_points(60, 1);
  const Points test = random_points(25, 2);
  std::vector<std::string> features = lines_of(as_features(all));
  std::vector<std::string> kernel = lines_of(as_kernel(all, all, true));
  for (auto* lines : {&features, &kernel}) {
    Random(3).shuffle(*lines);
    lines->resize(40);
  }
  const auto result_of = [&](const std::string& name, const std::string& train_text, const std::string& test_text) {
    return train_with({"data.train=" + scratch.write("a", train_text), "data.test=" + scratch.write("b", test_text),
                       "kernel.name=" + name, "kernel.gamma=0.7", "solver.tolerance=1e-8"});
  };
  const TrialResult direct = result_of("rbf", join(features, "\n"), as_features(test));
  const TrialResult given = result_of("precomputed", join(kernel, "\n"), as_kernel(test, all, true));
  EXPECT_NEAR(given.record.summary.primal, direct.record.summary.primal, 1e-6);
  EXPECT_EQ(given.held_out.at("test").predicted, direct.held_out.at("test").predicted);
  EXPECT_THAT(refusal([&] { result_of("precomputed", "a 0:1 1:1 2:0.5\nb 0:3 1:0.5 2:1\n", "a 1:1 2:1\n"); }),
              HasSubstr("a:2: the serial number"));
}

TEST(Precomputed, AMatrixThatWouldVoidTheProofIsRefused) {
  const Scratch scratch;
  const auto refusal_of = [&](const std::string& text) {
    return refusal([&] { plan_for({"data.train=" + scratch.write("k.txt", text), "kernel.name=precomputed"}); });
  };
  EXPECT_THAT(refusal_of("a 1:1 2:0.5\nb 1:0.5 2:1\na 1:0.1 2:0.1\n"),
              HasSubstr("a column for each of the 3 training lines"));
  EXPECT_THAT(refusal_of("a 1:1 2:0.5\nb 1:0.4 2:1\n"), AllOf(HasSubstr("k.txt:2"), HasSubstr("not symmetric")));
  EXPECT_THAT(refusal_of("a 1:1 2:0.9 3:-0.9\nb 1:0.9 2:1 3:0.9\na 1:-0.9 2:0.9 3:1\n"),
              AllOf(HasSubstr("k.txt:3"), HasSubstr("not positive semi-definite")));
}

TEST(Precomputed, AConstantHidesNoNegativeEigenvalue) {
  const auto plan_on = [](const std::string& file) { plan_for({"data.train=" + file, "kernel.name=precomputed"}); };
  EXPECT_THAT(refusal([&] { plan_on(answers_file("indefinite.txt")); }), HasSubstr("not positive semi-definite"));

  // x·z plus a constant has rank three, so a dent in the diagonal makes it indefinite.
  const Scratch scratch;
  const Points points = random_points(40, 5);
  const auto linear_kernel = [&](double constant, double dent, int digits) {
    std::string text;
    for (const auto& row : points) {
      text += label_of(row);
      for (std::size_t j = 0; j < points.size(); ++j) {
        const double product = row.first * points[j].first + row.second * points[j].second;
        text += fmt::format(" {}:{:.{}g}", j + 1, constant + product - (row == points[j] ? dent : 0), digits);
      }
      text += '\n';
    }
    return scratch.write("k.txt", text);
  };
  for (const double constant : {0.0, 1e3, 1e6, 1e9}) {
    EXPECT_NO_THROW(plan_on(linear_kernel(constant, 0, 17))) << constant;
    EXPECT_THAT(refusal([&] { plan_on(linear_kernel(constant, 0.001, 17)); }), HasSubstr("semi-definite")) << constant;
  }
  EXPECT_NO_THROW(plan_on(linear_kernel(0, 0, 6)));
  EXPECT_NO_THROW(plan_on(linear_kernel(1000, 0, 6)));
  EXPECT_THAT(refusal([&] { plan_on(linear_kernel(2e5, 0, 6)); }), HasSubstr("more digits"));
}

TEST(Kernels, ParametersThatWouldVoidTheProofAreRefused) {
  for (const std::string set : {"kernel.gamma=0", "kernel.gamma=-1", "kernel.coef0=-0.5"}) {
    EXPECT_THAT(refusal([&] { plan_for({case_data("classes.txt"), "kernel.name=polynomial", set}); }),
                HasSubstr("positive semi-definite"));
  }
}

TEST(Kernels, AColumnOfTimestampsChangesNoAnswer) {
  for (const auto& [file, twin, optimum] : {std::tuple("ring-timestamp.txt", "ring.txt", 33.35),
                                            std::tuple("ring-two-days.txt", "ring-two-days-twin.txt", 36.13)}) {
    const auto result_on = [](const std::string& data, const std::string& learner) {
      return train_with({"data.train=" + answers_file(data), "data.test=" + answers_file(data), "kernel.name=rbf",
                         "kernel.gamma=1", "solver.tolerance=1e-5", "learner.name=" + learner});
    };
    const Summary summary = result_on(file, "svm").record.summary;
    EXPECT_EQ(summary.status, "converged");
    EXPECT_NEAR(summary.primal, optimum, 0.01);
    for (const std::string learner : {"svm", "nearest-neighbours", "kernel-density"}) {
      EXPECT_EQ(result_on(file, learner).held_out.at("test").predicted,
                result_on(twin, learner).held_out.at("test").predicted)
          << file << ' ' << learner;
    }
  }
}

TEST(Kernels, TheDefaultGammaFollowsTheColumnsVariances) {
  const Scratch scratch;
  const std::string data = scratch.write("d.txt", "a 1:1 3:1700000000\nb 1:3 2:4 3:1700000000\n");
  EXPECT_DOUBLE_EQ(plan_for({"data.train=" + data, "kernel.name=rbf"}).trials[0].settings.number("kernel.gamma"),
                   1.0 / (1 + 4 + 0));
}

TEST(Kernels, OnlySupportVectorsAreKept) {
  for (const std::string intercept : {"free", "regularized"}) {
    const TrialResult result = train_with({"data.generator=circle", "data.examples=600", "kernel.name=rbf",
                                           "objective.c=100", "objective.intercept=" + intercept});
    EXPECT_THAT(model_of(result).weights.input.rows, AllOf(testing::Gt(5), testing::Lt(60)));
  }
}

TEST(Kernels, DegreeOneIsTheLinearMachine) {
  const auto optimum = [](const std::string& kernel) {
    return train_with({case_data("sequences.txt"), "kernel.name=" + kernel, "kernel.degree=1", "kernel.gamma=1",
                       "kernel.coef0=0", "solver.tolerance=1e-7"})
        .record.summary.primal;
  };
  EXPECT_NEAR(optimum("polynomial"), optimum("linear"), 1e-5);
}

/// The class with the highest mean of `similarity` over the `count` training points that it rates highest (0: all of
/// each class).
template <class Similarity>
std::string by_definition(const Points& train, const std::pair<double, double>& query, std::size_t count,
                          const Similarity& similarity) {
  std::multimap<double, std::string> by_distance;
  for (const auto& point : train)
    by_distance.emplace(std::hypot(point.first - query.first, point.second - query.second), label_of(point));
  std::map<std::string, std::pair<double, double>> sums;
  std::size_t taken = 0;
  for (const auto& [distance, label] : by_distance) {
    if (count > 0 && taken++ == count) break;
    sums[label] = {sums[label].first + similarity(distance), count > 0 ? 1 : sums[label].second + 1};
  }
  return std::ranges::max_element(sums, {}, [](const auto& entry) { return entry.second.first / entry.second.second; })
      ->first;
}

TEST(SimilarityLearners, FollowTheirDefinitions) {
  const Scratch scratch;
  const Points train = random_points(70, 3);
  const Points test = random_points(50, 4);
  const auto predicted = [&](const std::string& learner, const std::string& count) {
    return train_with({"data.train=" + scratch.write("a", as_features(train)),
                       "data.test=" + scratch.write("b", as_features(test)), "learner.name=" + learner,
                       "learner.count=" + count, "kernel.gamma=2"})
        .held_out.at("test")
        .predicted;
  };
  const auto by_distance = predicted("mean-distance", "1");
  const auto by_density = predicted("kernel-density", "1");
  const auto by_votes = predicted("nearest-neighbours", "4");
  for (std::size_t i = 0; i < test.size(); ++i) {
    EXPECT_EQ(by_distance[i], by_definition(train, test[i], 0, [](double d) { return -d; }));
    EXPECT_EQ(by_density[i], by_definition(train, test[i], 0, [](double d) { return std::exp(-2 * d * d); }));
    EXPECT_EQ(by_votes[i], by_definition(train, test[i], 4, [](double) { return 1.0; }));
  }
  EXPECT_EQ(predicted("prototypes", "1000"), by_density);
}

TEST(SimilarityLearners, PrototypesAreTheMedoidsOfClearClusters) {
  const Scratch scratch;
  std::string text;
  for (const double centre : {10, 110, 210, 310}) {
    for (const double offset : {-1, 0, 2}) text += fmt::format("{} 1:{}\n", centre < 200 ? "a" : "b", centre + offset);
  }
  const TrialResult result =
      train_with({"data.train=" + scratch.write("a", text), "learner.name=prototypes", "learner.count=2"});
  EXPECT_THAT(expansion_of(model_of(result)).support_vectors.value, ElementsAre(10, 110, 210, 310));
}

TEST(Perceptron, AveragesItsWeightsOverAllVisits) {
  const Scratch scratch;
  // At w = 0 the first label wins, so only b's example is a mistake, once: on the first or second of 4 visits.
  const TrialResult result =
      train_with({"data.train=" + scratch.write("a", "a 1:1\nb 2:1\n"), "features.name=multiclass",
                  "learner.name=perceptron", "learner.epochs=2", "objective.intercept=none"});
  const Matrix& w = model_of(result).weights.input;
  EXPECT_THAT(w(1, 1), testing::AnyOf(1, 0.75));
  EXPECT_EQ(w(1, 0), -w(1, 1));
  EXPECT_EQ(w(0, 0), 0);
}

TEST(Perceptron, LearnsChainsWithAndWithoutAKernel) {
  for (const std::string kernel : {"linear", "rbf"}) {
    const TrialResult result =
        train_with({"data.generator=noisy-sequences", "data.examples=120", "data.test_examples=100",
                    "learner.name=perceptron", "kernel.name=" + kernel});
    EXPECT_EQ(result.record.summary.status, "fitted");
    EXPECT_LT(result.record.metric("test", "error"), 0.5);  // guessing gives 0.83
  }
}

TEST(Kernels, AFeatureThatTrainingNeverSawAddsToTheDistance) {
  const Scratch scratch;
  const TrialResult result = train_with({"data.train=" + scratch.write("d", "a 1:-1\nb 1:1 5:1\n"), "kernel.name=rbf",
                                         "kernel.gamma=0.5", "objective.intercept=none"});
  save_trial(scratch / "m.h5", result);
  const std::vector<double> queries{1, 0, 0, 0, 1, 0, 1, 0, 2, 0, 1, -1};
  const auto scores_of = [&](const Model& model) {
    const Predictor predictor(model, plugins());
    return predictor.line_scores(*predictor.bind(Dataset::of(Rows::dense(queries, 6), {}))).values;
  };
  StoredModel model = load_model(scratch / "m.h5");
  const Matrix scores = scores_of(model);
  EXPECT_GT(scores(0, 0), 0.1);
  EXPECT_NEAR(scores(1, 0), scores(0, 0) * std::exp(-0.5 * 5), 1e-14);
  if (model.weights.expansion) model.weights.expansion->counts_unseen_features = false;
  EXPECT_EQ(scores_of(model)(1, 0), scores(0, 0));
}

TEST(WideKernel, TheJointMachineDoesNotTakeHundredsOfTimesThePassesOfItsLinearLimit) {
  // For a small γ, exp(−γ‖x − z‖²) acts as 2γ x·z with a free intercept, so 2γC is the C of a linear machine.
  const Scratch scratch;
  Random random(3);
  std::string text;
  for (int row = 0; row < 300; ++row) {
    const int label = row % 4;
    text += fmt::format("{} 1:{} 2:{} 3:{}\n", label, 3 * (label % 2) + random.normal(),
                        (label > 1 ? 3 : 0) + random.normal(), random.normal());
  }
  const auto summary_with = [&](std::vector<std::string> sets) {
    sets.push_back("data.train=" + scratch.write("data", text));
    return train_with(sets).record.summary;
  };
  const Summary linear = summary_with({"objective.c=1"});
  const Summary wide = summary_with({"kernel.name=rbf", "kernel.gamma=1e-5", "objective.c=5e4"});
  EXPECT_EQ(wide.status, status::converged);
  // The linear machine pays for its intercept.
  EXPECT_THAT(wide.primal / 5e4 / linear.primal, AllOf(testing::Gt(0.9), testing::Lt(1)));
  EXPECT_LT(wide.passes, 30 * linear.passes);
}

TEST(WideKernel, AFewRowsConvergeAtTheCornerOfTheUsualGrid) {
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random random(seed);
    std::string text;
    for (int row = 0; row < 40; ++row)
      text += fmt::format("{} 1:{} 2:{}\n", row % 4, 1.5 * (row % 2) + random.normal(),
                          (row % 4 > 1 ? 1.5 : 0) + random.normal());
    const Trial trial =
        trial_on(text, {"kernel.name=rbf", "kernel.gamma=3e-5", "objective.c=32768", "solver.max_passes=400"});
    EXPECT_EQ(trial.fit().summary.status, status::converged) << seed;
  }
}

}  // namespace
}  // namespace ssvm::test
