// This program links to model/ and what lies under it: no reader, key, store or sweep.
#include "model/fit.hpp"

#include "harness/harness.hpp"
#include "model/predictor.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

using Texts = std::vector<std::string>;

Training prepared(const Registry& registry, Dataset examples, const FitOptions& options) {
  return Preparer(registry, {{"train", std::make_shared<Dataset>(std::move(examples))}}).prepare(options);
}

Fit fit(const Registry& registry, Dataset examples, const FitOptions& options = {}, const Control& control = {}) {
  FitResult result = ssvm::fit(prepared(registry, std::move(examples), options), control);
  if (!result.model) fail("{}", result.summary.reason);
  return {std::move(*result.model), std::move(result.summary)};
}

struct Fits : testing::Test {
  /// Points around the corners of a triangle, labelled by corner.
  void make_points(std::size_t classes, double spread) {
    Random random(5);
    for (std::size_t i = 0; i < 60; ++i) {
      const std::size_t corner = i % classes;
      values.push_back((corner == 1 ? 4 : 0) + spread * random.normal());
      values.push_back((corner == 2 ? 4 : 0) + spread * random.normal());
      labels.emplace_back(1, static_cast<char>('a' + corner));
    }
  }

  Dataset points(std::vector<double> weights = {}) const {
    return Dataset::of(Rows::dense(values, 2), labels, {}, std::move(weights));
  }

  Texts predict(const Model& model, const std::vector<double>& queries) const {
    const Predictor predictor(model, registry);
    return predictor.predict(*predictor.bind(Dataset::of(Rows::dense(queries, 2), {}))).predicted;
  }

  Registry registry;
  std::vector<double> values;
  Texts labels;
};

TEST_F(Fits, TwoPointsHaveTheOptimumWorkedOutByHand) {
  // ½w² + 2C·max(0, 1 − w) is least at w = 2C = 0.5.
  const std::vector<double> line{-1, 1};
  FitOptions options;
  options.c = 0.25;
  options.tolerance = 1e-9;
  options.intercept = Intercept::none;
  const Fit result = fit(registry, Dataset::of(Rows::dense(line, 1), Texts{"no", "yes"}), options);
  EXPECT_EQ(result.summary.status, "converged");
  EXPECT_NEAR(result.summary.primal, 0.375, 1e-8);
  EXPECT_NEAR(result.model.weights.input(0, 0), 0.5, 1e-4);
}

TEST_F(Fits, PredictsScoresAndMeasuresFromArrays) {
  make_points(3, 0.3);
  const Predictor predictor(fit(registry, points()).model, registry);
  const auto examples = predictor.bind(points());
  const Predictions predictions = predictor.predict(*examples);
  EXPECT_EQ(predictions.predicted, labels);
  EXPECT_EQ(predictor.metrics(predictions).at("error"), 0);
  const auto [names, scores] = predictor.line_scores(*examples);
  EXPECT_THAT(names, ElementsAre("a", "b", "c"));
  EXPECT_GT(scores(1, 1), std::max(scores(1, 0), scores(1, 2)));
}

TEST_F(Fits, AModelOutlivesTheCallersArrays) {
  make_points(3, 0.3);
  FitOptions options;
  options.kernel = "rbf";
  const Model model = fit(registry, points(), options).model;
  values = std::vector<double>();
  EXPECT_THAT(predict(model, {0, 0, 4, 0, 0, 4}), ElementsAre("a", "b", "c"));
}

TEST_F(Fits, SparseRowsGiveTheOptimumOfDenseOnes) {
  make_points(3, 2);
  SparseRows sparse;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (i % 3 == 0) values[i] = 0;
    sparse.add(i % 2, values[i]);
    if (i % 2 == 1) sparse.end_row();
  }
  const Summary dense = fit(registry, points()).summary;
  const Summary other =
      fit(registry, Dataset::of(Rows::sparse(sparse.start, sparse.column, sparse.value, 2), labels)).summary;
  EXPECT_EQ(other.status, "converged");
  EXPECT_NEAR(other.primal, dense.primal, 1e-3 * dense.primal);
}

TEST_F(Fits, AWeightCountsAsSoManyCopies) {
  make_points(2, 2.5);
  std::vector<double> weights;
  std::vector<double> repeated_values;
  Texts repeated_labels;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    weights.push_back(static_cast<double>(i % 5));
    for (std::size_t copy = 0; copy < i % 5; ++copy) {
      repeated_values.insert(repeated_values.end(), {values[2 * i], values[2 * i + 1]});
      repeated_labels.push_back(labels[i]);
    }
  }
  std::vector<FitOptions> variants(7);
  variants[1].solver = "one-slack";
  variants[2].intercept = Intercept::free;
  variants[3].penalty = Penalty::squared;
  variants[4].risk = Risk::mean;
  variants[5].kernel = "rbf";
  variants[5].gamma = 0.2;
  variants[6].kernel = "rbf";
  variants[6].scale = Scale::standard;
  for (FitOptions& options : variants) {
    SCOPED_TRACE(&options - variants.data());
    options.tolerance = 1e-7;
    const Summary weighted = fit(registry, points(weights), options).summary;
    const Summary repeated =
        fit(registry, Dataset::of(Rows::dense(repeated_values, 2), repeated_labels), options).summary;
    EXPECT_EQ(weighted.status, "converged");
    EXPECT_NEAR(weighted.primal, repeated.primal, 1e-6 * repeated.primal);
  }
}

TEST_F(Fits, AMissingValueCountsAsTheMean) {
  values = {1, 5, 2, NAN, 6, 1, 7, 3};
  labels = {"a", "a", "b", "b"};
  const Fit with_gap = fit(registry, points());
  values[3] = 3;
  EXPECT_EQ(with_gap.summary.primal, fit(registry, points()).summary.primal);
  EXPECT_EQ(predict(with_gap.model, {1, NAN, 7, NAN}), predict(with_gap.model, {1, 3, 7, 3}));
}

TEST_F(Fits, TellsItsProgressAndStopsWhenAsked) {
  make_points(3, 3);
  std::vector<Bounds> seen;
  const Control control{[&](const Bounds& bounds) { seen.push_back(bounds); },
                        Cancellation([&] { return seen.size() >= 2; }), HUGE_VAL};
  const Summary summary = fit(registry, points(), {}, control).summary;
  EXPECT_EQ(summary.status, "interrupted");
  EXPECT_EQ(summary.primal, seen.back().primal);
}

TEST_F(Fits, PluginsTakeTheirOptionsOrTheirDefaults) {
  values = {0, 0, 1, 0, 2, 0};
  labels = {"0.5", "1.5", "2.5"};
  FitOptions options;
  EXPECT_GT(fit(registry, points(), options).summary.primal, 0.1);
  options.loss.options = {{"epsilon", "5"}};
  EXPECT_EQ(fit(registry, points(), options).summary.primal, 0);
  options.loss.options = {{"epsilom", "5"}};
  EXPECT_THAT(refusal([&] { fit(registry, points(), options); }), HasSubstr("has no option 'epsilom'"));
}

TEST_F(Fits, AnErrorNamesTheOptionAtFault) {
  make_points(3, 1);
  std::map<std::string, FitOptions> faults;
  faults["c"].c = -1;
  faults["gamma"].gamma = NAN;
  faults["tolerance"].tolerance = 0.9;
  faults["max_seconds"].max_seconds = -1;
  faults["folds"].folds = 1;
  faults["intercept"].intercept = Intercept::free;
  faults["solver"].solver = "smo";
  faults["oracle"].oracle.name = "viterbi";
  faults["features"].features.name = "none-such";
  for (const auto& [name, options] : faults) {
    try {
      fit(registry, points(), options);
      ADD_FAILURE() << name;
    } catch (const OptionError& error) {
      EXPECT_EQ(error.options.front(), name);
    }
  }
}

TEST_F(Fits, ALossTakesTheTaxonomyOfTheFeatures) {
  make_points(3, 0.3);
  FitOptions options;
  options.features = {"taxonomy", "", {{"tree", "tree.txt", "root a\nroot x\nx b\nx c\n"}}};
  EXPECT_EQ(fit(registry, points(), options).model.loss.options.at(0).content, options.features.options[0].content);
}

TEST_F(Fits, AutoPrefersAUsersPluginForTheDataThatItSuits) {
  const Registry with_own({build_path("fixtures/preferred")});
  make_points(2, 0.3);
  EXPECT_EQ(fit(with_own, points()).model.features.name, "binary");
  make_points(3, 0.3);
  EXPECT_EQ(fit(with_own, points()).model.features.name, "own-classes");
}

TEST_F(Fits, OneSetOfFunctionsServesTwoPluginsByTheirUserPointers) {
  make_points(2, 3);
  const auto open = [](const ssvm_settings* settings, const ssvm_fitted* /*fitted*/, void** self,
                       ssvm_error* /*error*/) {
    *self = settings->user;
    return 0;
  };
  const auto value = [](const void* self, const ssvm_case* task, const std::int32_t* y, double* loss,
                        ssvm_error* /*error*/) {
    *loss = y[0] == task->truth[0] ? 0 : *static_cast<const double*>(self);
    return 0;
  };
  std::array costs{1.0, 2.0};
  std::array<ssvm_loss, 2> tables{};
  const std::array names{"once", "twice"};
  std::vector<double> primals;
  for (std::size_t i = 0; i < 2; ++i) {
    tables[i] = {.size = sizeof(ssvm_loss), .open = open, .close = [](void*) {}, .value = value, .user = &costs[i]};
    registry.add({.name = names[i], .loss = &tables[i]});
  }
  for (std::size_t i = 0; i < 2; ++i) {
    FitOptions options;
    options.loss.name = names[i];
    options.c = costs[i];
    options.tolerance = 1e-9;
    primals.push_back(fit(registry, points(), options).summary.primal);
  }
  // Doubling the loss and C doubles w.
  EXPECT_NEAR(primals[1] / primals[0], 4, 1e-7);
}

TEST_F(Fits, CrossValidateAndCalibrateWithNoSweep) {
  make_points(3, 1);
  FitOptions options;
  options.folds = 4;
  const FitResult result = ssvm::fit(prepared(registry, points(), options));
  EXPECT_LT(result.assessment.metrics.at("cv").at("error"), 0.15);
  EXPECT_EQ(result.assessment.held_out.at("cv").truth, labels);
  EXPECT_TRUE(result.model && !result.model->calibration.empty());
}

TEST_F(Fits, AFoldMayLackAClassOrAllButOne) {
  for (const std::size_t classes : {1, 2}) {
    values.clear();
    labels.clear();
    make_points(classes, 0.3);
    labels.back() = "lone";
    FitOptions options;
    options.folds = 3;
    options.class_weight.by_label = {{"lone", 2}};
    const FitResult result = ssvm::fit(prepared(registry, points(), options));
    ASSERT_EQ(result.summary.status, "converged") << result.summary.reason;
    const Predictions& held_out = result.assessment.held_out.at("cv");
    EXPECT_EQ(held_out.truth, labels);
    EXPECT_NE(held_out.predicted.back(), "lone");
  }
}

}  // namespace
}  // namespace ssvm::test
