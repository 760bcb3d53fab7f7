#include "model/metrics.hpp"

#include <gtest/gtest.h>

#include <random>

#include "model/running_metrics.hpp"

namespace ssvm {
namespace {

TEST(Metrics, AStoredMetricThatIsNotKnownIsRefusedAndNotTakenForAnother) {
  const Predictions predictions{.ratios = {{0, 1}},
                                .example_start = {0, 1},
                                .predicted = {"a"},
                                .truth = {"a"},
                                .kind = LabelKind::classes,
                                .labels = {"a", "b"}};
  const Measurer measurer(predictions, {{"loss"}, {"macro_f1", true, false, true}, {"kappa", true, false, true}});
  const std::vector once{1.0};
  EXPECT_EQ(measurer.value("macro_f1", once), 1);
  EXPECT_THROW(measurer.value("kappa", once), std::runtime_error);
}

/// Adds a random example of one line to the predictions.
void add_example(Predictions& predictions, std::mt19937 random) {
  const std::vector<std::string> labels{"1", "2", "3"};
  const std::size_t count = predictions.labels.empty() ? labels.size() : predictions.labels.size();
  predictions.truth.push_back(labels[random() % count]);
  predictions.predicted.push_back(labels[random() % count]);
  predictions.example_start.push_back(predictions.truth.size());
  predictions.ratios.push_back({static_cast<double>(random() % 4), 1.0 + random() % 3});
  if (count == 2) predictions.scores.push_back(random() % 20);
}

TEST(Metrics, OfPartsAreThoseOfTheWhole) {
  for (const Predictions& empty :
       {Predictions{.kind = LabelKind::classes, .labels = {"1", "2"}},
        Predictions{.kind = LabelKind::classes, .labels = {"1", "2", "3"}}, Predictions{.kind = LabelKind::numbers}}) {
    std::vector<MetricKind> kinds = pooled_metrics({empty.kind, empty.labels.size(), empty.labels.size() == 2});
    kinds.insert(kinds.begin(), {"loss"});
    RunningMetrics running(kinds);
    Predictions whole = empty;
    for (const std::size_t end : {1, 30, 100}) {
      Predictions part = empty;
      while (whole.size() < end) {
        add_example(part, std::mt19937(whole.size()));
        add_example(whole, std::mt19937(whole.size()));
      }
      running.add(part);
    }
    const std::map<std::string, double> expected = Measurer(whole, kinds).all();
    ASSERT_EQ(expected.size(), kinds.size());
    for (const auto& [name, value] : expected) EXPECT_NEAR(running.values().at(name), value, 1e-12) << name;
  }
}

}  // namespace
}  // namespace ssvm
