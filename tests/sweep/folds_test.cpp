#include "model/folds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "harness/trials.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

TEST(Folds, SpreadEachClassEvenlyAndFollowTheSeed) {
  std::vector<std::int32_t> classes(30);
  std::fill_n(classes.begin(), 6, 1);
  std::vector<Subset> singles(30);
  for (std::size_t e = 0; e < 30; ++e) singles[e] = {e};
  const std::vector<Fold> folds = make_folds(singles, classes, 3, 5);
  std::set<std::size_t> held_out;
  for (const Fold& fold : folds) {
    EXPECT_EQ(fold.train.size(), 20);
    EXPECT_EQ(std::ranges::count_if(fold.held_out, [](std::size_t e) { return e < 6; }), 2);
    held_out.insert(fold.held_out.begin(), fold.held_out.end());
  }
  EXPECT_EQ(held_out.size(), 30);
  EXPECT_EQ(make_folds(singles, classes, 3, 5)[0].held_out, folds[0].held_out);
  EXPECT_NE(make_folds(singles, classes, 3, 6)[0].held_out, folds[0].held_out);
}

TEST(Folds, KeepGroupsWholeAndClassesEven) {
  // Twelve groups of 5 to 7 examples, of which the first three hold the rare class.
  std::vector<Subset> groups(12);
  std::vector<std::int32_t> classes;
  for (std::size_t g = 0; g < groups.size(); ++g) {
    for (std::size_t member = 0; member < 5 + g % 3; ++member) {
      groups[g].push_back(classes.size());
      classes.push_back(g < 3 ? 1 : 0);
    }
  }
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    for (const Fold& fold : make_folds(groups, classes, 3, seed)) {
      const auto is_held_out = [&](const Subset& group) { return std::ranges::includes(fold.held_out, group); };
      EXPECT_EQ(std::ranges::count_if(groups, is_held_out), 4);
      EXPECT_EQ(std::ranges::count_if(std::span(groups).first(3), is_held_out), 1);
      for (const Subset& group : groups) EXPECT_TRUE(is_held_out(group) || std::ranges::includes(fold.train, group));
    }
  }
}

/// Each speaker has a place of their own and a label that nothing else explains. Their lines are interleaved.
std::string speakers(const char* row) {
  Random random(1);
  std::string text;
  for (int line = 0; line < 120; ++line) {
    text += fmt::format(fmt::runtime(row), line % 12, line % 2 == 0 ? 'a' : 'b', line % 12 + 0.01 * random.normal());
  }
  return text;
}

TEST(Folds, ByGroupShowWhatPlainOnesHide) {
  const Scratch scratch;
  const auto error_with = [&](const std::string& text, const std::string& key) {
    return train_with({"data.train=" + scratch.write("d", text), key, "features.name=binary", "evaluation.folds=4",
                       "learner.name=nearest-neighbours"})
        .record.metric("cv", "error");
  };
  const std::string table = "speaker,x,y\n" + speakers("{0},{2},{1}\n");
  EXPECT_EQ(error_with(table, "data.ignore=speaker"), 0);
  EXPECT_GT(error_with(table, "data.group=speaker"), 0.5);
  EXPECT_GT(error_with(speakers("{1} qid:{0} 1:{2}\n"), "data.scale=none"), 0.5);
}

TEST(Folds, RepeatsAreAveragedAndTheFirstIsThePlainRun) {
  const TrialResult once = train_with({case_data("classes.txt"), "evaluation.folds=3"});
  const TrialResult thrice = train_with({case_data("classes.txt"), "evaluation.folds=3", "evaluation.repeats=3"});
  const std::vector<double>& values = thrice.record.repeat_metrics.at("macro_f1");
  ASSERT_EQ(values.size(), 3);
  EXPECT_EQ(values[0], once.record.metric("cv", "macro_f1"));
  EXPECT_NE(values[1], values[0]);
  EXPECT_DOUBLE_EQ(thrice.record.metric("cv", "macro_f1"), (values[0] + values[1] + values[2]) / 3);
  EXPECT_EQ(thrice.record.fold_metrics.at("error").size(), 9);
}

TEST(Fractions, AreStratifiedNestedAndOfWholeGroups) {
  const std::vector<double> values(100, 1);
  std::vector<std::string> labels(100, "common");
  std::fill_n(labels.begin(), 20, "rare");
  Dataset data = Dataset::of(Rows::dense(values, 1), labels);
  const Subset quarter = share_of(data, 0.25, 3);
  EXPECT_EQ(quarter.size(), 25);
  EXPECT_EQ(std::ranges::count_if(quarter, [](std::size_t e) { return e < 20; }), 5);
  EXPECT_TRUE(std::ranges::includes(share_of(data, 0.5, 3), quarter));
  EXPECT_NE(share_of(data, 0.25, 4), quarter);
  for (std::size_t e = 0; e < 100; ++e) data.groups.push_back(e % 10);
  std::set<std::size_t> groups;
  for (const std::size_t e : share_of(data, 0.3, 3)) groups.insert(e % 10);
  EXPECT_EQ(groups.size(), 3);
  EXPECT_EQ(share_of(data, 0.3, 3).size(), 30);
}

}  // namespace
}  // namespace ssvm::test
