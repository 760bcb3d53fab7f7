#include "report/resampling.hpp"

#include "harness/harness.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

Runs errors_at(double rate, Random& random) {
  Predictions predictions;
  for (std::size_t e = 1; e <= 60; ++e) {
    predictions.example_start.push_back(e);
    predictions.ratios.push_back({2 * rate * random.uniform(), 1});
  }
  return {{predictions}, {{"error"}}};
}

TEST(PairedTest, RejectsATrueNullOnceInTwenty) {
  Random random(1);
  int rejections = 0;
  for (int round = 0; round < 400; ++round) {
    const Runs first = errors_at(0.2, random);
    rejections += paired_difference(first, errors_at(0.2, random), "error").is_significant() ? 1 : 0;
  }
  EXPECT_NEAR(rejections, 20, 11);  // 2.5 standard deviations
  const Runs first = errors_at(0.2, random);
  EXPECT_LT(paired_difference(first, errors_at(0.5, random), "error").p, 1e-5);
}

TEST(PairedTest, IsCorrectedByHolmsMethod) {
  std::array<PairedDifference, 4> all{{{.p = 0.04}, {.p = 0.01}, {.p = NAN}, {.p = 0.03}}};
  correct_for_their_number({all.data(), &all[1], &all[2], &all[3]});
  EXPECT_DOUBLE_EQ(all[1].p, 0.03);
  EXPECT_DOUBLE_EQ(all[3].p, 0.06);
  EXPECT_DOUBLE_EQ(all[0].p, 0.06);
}

}  // namespace
}  // namespace ssvm::test
