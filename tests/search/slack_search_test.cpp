// The search by itself, over explicit lists of outputs with arbitrary losses and margins.
#include "search/slack_search.hpp"

#include <set>

#include "harness/harness.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

struct Outputs : SlackSearch::Probe {
  /// All 3^5 outputs; the first is the truth.
  Outputs(Random& random, bool stepped) {
    for (std::int32_t number = 0; number < 243; ++number) {
      SlackSearch::Candidate& candidate = all.emplace_back();
      for (std::int32_t rest = number; candidate.output.size() < 5; rest /= 3) candidate.output.push_back(rest % 3);
      const double loss = stepped ? static_cast<double>(random.below(7)) : 1 + 5 * random.uniform();
      candidate.loss = number == 0 ? 0 : loss;
      // A convex frontier, which puts the best product under the hull.
      candidate.margin = number == 0 ? 1 : 2 * random.uniform() / (0.5 + loss) - 0.1;
      best = std::max(best, candidate.loss * candidate.margin);
    }
  }

  double probe(double lambda, std::span<const Restriction> restrictions, const SlackSearch::Point* known,
               SlackSearch::Candidate& found) override {
    double highest = -HUGE_VAL;
    for (const SlackSearch::Candidate& candidate : all) {
      const auto holds = [&](const auto& rule) { return (candidate.output[rule.part] == rule.state) == rule.required; };
      const double height = candidate.margin + lambda * candidate.loss;
      if (height > highest && std::ranges::all_of(restrictions, holds))
        std::tie(highest, found) = std::tie(height, candidate);
    }
    const bool is_new = answers.emplace(lambda, found.output).second;
    if (!is_new && known != nullptr && known->margin == found.margin) ++repeats;
    return highest;
  }

  bool is_hurried() const override { return false; }

  Restriction telling_apart(ConstOutput left, ConstOutput right) const override {
    const std::size_t part = std::ranges::mismatch(left, right).in1 - left.begin();
    return {part, left[part], true};
  }

  std::vector<Restriction> differences(ConstOutput left, ConstOutput right) const override {
    std::vector<Restriction> requirements;
    for (std::size_t part = 0; part < left.size(); ++part) {
      if (left[part] != right[part]) requirements.push_back({part, left[part], true});
    }
    return requirements;
  }

  std::vector<SlackSearch::Candidate> all;
  double best = 0;
  std::set<std::pair<double, States>> answers;
  std::size_t repeats = 0;  // probes that gave an end of the split edge again, at its own λ
};

TEST(SlackSearch, SplittingFindsWhatTheHullMisses) {
  Random random(1);
  SlackSearch search;
  int missed_by_hull = 0;
  for (int round = 0; round < 200; ++round) {
    const bool stepped = round % 2 == 0;
    Outputs outputs(random, stepped);
    const SlackSearch::Point incumbent = round % 3 == 0 ? SlackSearch::Point{} : outputs.all[random.below(243)];
    const auto found = [&] {
      const SlackSearch::Point point = search.improvement() != nullptr ? *search.improvement() : incumbent;
      return point.loss * point.margin;
    };
    EXPECT_NEAR(search.run(outputs, {.least_loss = 1, .stepped = stepped}, incumbent), outputs.best, 1e-10);
    EXPECT_NEAR(found(), outputs.best, 1e-10);

    EXPECT_GE(search.run(outputs, {.may_split = false}, incumbent), outputs.best - 1e-10);
    missed_by_hull += found() < outputs.best - 1e-6 ? 1 : 0;
  }
  EXPECT_GT(missed_by_hull, 20);
}

TEST(SlackSearch, HoldsAtAnyScaleOfTheLoss) {
  Random random(2);
  SlackSearch search;
  for (const double scale : {1e-30, 1e-14, 1e14, 1e30}) {
    for (int round = 0; round < 20; ++round) {
      Outputs outputs(random, false);
      for (SlackSearch::Candidate& candidate : outputs.all) candidate.loss *= scale;
      EXPECT_NEAR(search.run(outputs, {.least_loss = scale}, {}) / scale, outputs.best, 1e-10);
      const double hull_bound = search.run(outputs, {.may_split = false}, {}) / scale;
      EXPECT_THAT(hull_bound, AllOf(testing::Ge(outputs.best - 1e-10), testing::Lt(2 * outputs.best)));
    }
  }
}

TEST(SlackSearch, WithLeewayItsBoundHoldsAndIsThatNear) {
  Random random(2);
  SlackSearch search;
  int ended_early = 0;
  for (int round = 0; round < 200; ++round) {
    Outputs outputs(random, false);
    const double bound = search.run(outputs, {.least_loss = 1, .leeway = 0.2}, {});
    ASSERT_NE(search.improvement(), nullptr);
    const double found = search.improvement()->loss * search.improvement()->margin;
    EXPECT_GE(bound, outputs.best - 1e-10);
    EXPECT_LE(bound, 1.2 * found + 1e-10);
    ended_early += bound > outputs.best + 1e-6 ? 1 : 0;
  }
  EXPECT_GT(ended_early, 20);
}

TEST(SlackSearch, IsExactWhereMistakesAreNearlyMendedAndDoesNotProbeForTheEndsThatItKnows) {
  Random random(3);
  SlackSearch search;
  for (int round = 0; round < 200; ++round) {
    Outputs outputs(random, round % 2 == 0);
    const double shrinking = random.uniform() / 2;
    for (SlackSearch::Candidate& candidate : std::span(outputs.all).subspan(1)) candidate.margin *= shrinking;
    EXPECT_NEAR(search.run(outputs, {.least_loss = 1, .stepped = round % 2 == 0}, {}), shrinking * outputs.best, 1e-10);
    EXPECT_EQ(outputs.repeats, 0);
  }
}

}  // namespace
}  // namespace ssvm::test
