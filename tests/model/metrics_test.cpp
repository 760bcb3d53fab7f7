#include "model/metrics.hpp"

#include <gtest/gtest.h>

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

}  // namespace
}  // namespace ssvm
