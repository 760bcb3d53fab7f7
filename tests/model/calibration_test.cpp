#include "model/calibration.hpp"

#include <numeric>

#include "harness/harness.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

/// The truth is drawn by a softmax of the scores over `scale`.
ChoiceSample drawn(Random& random, double scale) {
  ChoiceSample sample;
  for (int choice = 0; choice < 3000; ++choice) {
    std::array<double, 3> scores{};
    std::array<double, 3> noisy{};
    for (std::size_t k = 0; k < scores.size(); ++k) {
      scores[k] = 2 * scale * random.normal();
      noisy[k] = scores[k] / scale - std::log(-std::log(1 - random.uniform()));
    }
    sample.add(scores, static_cast<std::int32_t>(std::ranges::max_element(noisy) - noisy.begin()));
  }
  return sample;
}

TEST(Calibration, FindsTheProbabilitiesThatMadeTheLabelsAtAnyScale) {
  Random random(3);
  for (const double scale : {1e-4, 30.0}) {
    const Calibration calibration = Calibration::fit(drawn(random, scale));
    std::array scores{0.0, scale, -HUGE_VAL};
    calibration.apply(scores);
    EXPECT_NEAR(scores[1], 1 / (1 + std::exp(-1)), 0.04);
    EXPECT_EQ(scores[2], 0);
    EXPECT_NEAR(std::reduce(scores.begin(), scores.end()), 1, 1e-12);
    EXPECT_LT(calibration.reliability_on(drawn(random, scale)).error(), 0.03);
    EXPECT_GT(calibration.reliability_on(drawn(random, 5 * scale)).error(), 0.1);
  }
}

TEST(Calibration, ANarrowLeadCanMeanThatAnyLabelMayBeRight) {
  // The third label is always as far behind, so its gap alone cannot tell the two cases apart.
  std::array narrow{0.0, -0.1, -3.0};
  std::array wide{0.0, -2.9, -3.0};
  ChoiceSample sample;
  for (int choice = 0; choice < 900; ++choice) {
    sample.add(narrow, choice % 3);
    sample.add(wide, 0);
  }
  const Calibration calibration = Calibration::fit(sample);
  calibration.apply(narrow);
  calibration.apply(wide);
  EXPECT_NEAR(narrow[2], 1.0 / 3, 0.03);
  EXPECT_GT(wide[0], 0.98);
}

TEST(Calibration, BiasesAreKeptOnlyWhereTheBoundaryIsNotAtEvenOdds) {
  constexpr std::array both{0, 1};
  for (const double bias : {0.0, -3.0}) {
    Random random(6);
    ChoiceSample sample;
    for (int choice = 0; choice < 40'000; ++choice) {
      const std::array scores{0.0, random.normal()};
      sample.add(scores, random.uniform() < 1 / (1 + std::exp(-bias - 2 * scores[1])) ? 1 : 0, both);
    }
    const Calibration calibration = Calibration::fit(sample);
    EXPECT_EQ(calibration.biases.empty(), bias == 0);
    for (const double lead : {-1.0, 0.2, 1.5}) {
      std::array scores{0.0, lead};
      calibration.apply(scores, both);
      EXPECT_NEAR(scores[1], 1 / (1 + std::exp(-bias - 2 * lead)), 0.04);
    }
  }
}

}  // namespace
}  // namespace ssvm::test
