// On long examples n-slack sums its constraints and ends its searches early. one-slack does neither.
#include "harness/trials.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

std::string long_chains(int count, int length) {
  Random random(3);
  std::string text;
  for (int chain = 0; chain < count; ++chain) {
    std::size_t label = 0;
    for (int position = 0; position < length; ++position) {
      if (random.below(3) == 0) label = random.below(2);
      const double x = random.normal() + static_cast<double>(label);
      text += fmt::format("{} qid:{} 1:{} 2:{}\n", label, chain, x, random.normal());
    }
  }
  return text;
}

TEST(LongExamples, HaveTheOptimumThatExactSearchesGive) {
  const Scratch scratch;
  const std::string data = "data.train=" + scratch.write("chains", long_chains(4, 60));
  for (const std::string rescaling : {"margin", "slack"}) {
    SCOPED_TRACE(rescaling);
    const auto solve = [&](const std::string& solver) {
      return train_with({data, "features.name=chain", "objective.c=0.1", "objective.rescaling=" + rescaling,
                         "solver.name=" + solver})
          .record.summary;
    };
    const Summary summed = solve("n-slack");
    const Summary exact = solve("one-slack");
    EXPECT_EQ(summed.status, "converged") << summed.reason;
    EXPECT_EQ(exact.status, "converged") << exact.reason;
    EXPECT_LE(summed.dual, exact.primal);
    EXPECT_GE(summed.primal, exact.dual);
  }
}

}  // namespace
}  // namespace ssvm::test
