#include "harness/harness.hpp"
#include "settings/experiment.hpp"

namespace ssvm::test {
namespace {

std::vector<std::string> expanded(const std::string& value) {
  return Experiment::parse("[objective]\nc = " + value, "e.ini").assignments.at(0).values;
}

TEST(Ranges, GoByAFactorOrAStepWithBothEnds) {
  EXPECT_THAT(expanded("2^-5 .. 2^1 x 4"), ElementsAre("0.03125", "0.125", "0.5", "2"));
  EXPECT_THAT(expanded("1 .. 3, 10"), ElementsAre("1", "2", "3", "10"));
  EXPECT_THAT(expanded("0.2 .. 1 + 0.2  # shares"), ElementsAre("0.2", "0.4", "0.6", "0.8", "1"));
  EXPECT_THAT(expanded("1e-2..1e+1x10"), ElementsAre("0.01", "0.1", "1", "10"));
  EXPECT_THAT(expanded("-0.3 .. 0 + 0.1").back(), "0");
  EXPECT_THAT(expanded("8 .. 1.5 x 0.5"), ElementsAre("8", "4", "2"));
  EXPECT_THAT(expanded("10^2"), ElementsAre("100"));
}

TEST(Ranges, LeaveOtherTextAlone) {
  EXPECT_THAT(expanded("../data.txt, 1../2, '1 .. 3', 1.50, a..b"),
              ElementsAre("../data.txt", "1../2", "1 .. 3", "1.50", "a..b"));
}

TEST(Ranges, ThatHaveNoEndAreRefusedWithTheirLine) {
  for (const char* range : {"5 .. 1", "1 .. 5 x 1", "0 .. 5 x 2", "1 .. 5 + 0", "1 .. five", "2^-5 .. 2^5", "1 .. 1e9"})
    EXPECT_THAT(refusal([&] { expanded(range); }), HasSubstr("e.ini:2: the range")) << range;
}

}  // namespace
}  // namespace ssvm::test
