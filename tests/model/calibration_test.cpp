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

}  // namespace
}  // namespace ssvm::test
