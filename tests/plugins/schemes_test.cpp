#include <regex>

#include "harness/trials.hpp"
#include "host/scored_example.hpp"
#include "support/text.hpp"

namespace ssvm::test {
namespace {

struct Schemes : testing::Test {
  Plan plan_on(const std::string& tags) const {
    std::string text;
    for (const std::string& tag : words(tags)) text += tag == "|" ? "\n" : "w " + tag + '\n';
    return plan_for({"data.train=" + scratch.write("d", text), "data.format=conll"});
  }

  /// The outputs of the first sentence must be just the sequences of tags that match.
  void expect_outputs(const std::string& tags, const std::string& grammar) const {
    const Plan plan = plan_on(tags);
    const Problem problem = plan.trials[0].problem(plan.trials[0].task->train());
    const std::vector<std::string>& labels = problem.features.fitted().labels;
    const std::regex valid(grammar);
    ScoredExample example(problem);
    example.select(0);
    States y(example.task().parts);
    for (std::size_t t = 0; t < y.size();) {
      std::string text;
      for (const std::int32_t label : y) text += labels[label];
      ASSERT_EQ(example.allows(y), std::regex_match(text, valid)) << text;
      for (t = 0; t < y.size() && std::cmp_equal(++y[t], labels.size()); ++t) y[t] = 0;
    }
  }

  Scratch scratch;
};

TEST_F(Schemes, OutputsObeyTheOneThatTheTagsFollow) {
  expect_outputs("B-x I-x O | B-y I-y", "(O|B-x(I-x)*|B-y(I-y)*)*");
  expect_outputs("I-x B-x O | I-y O I-x", "(O|I-x(I-x|B-x)*|I-y)*");
  expect_outputs("B-x I-x L-x | U-x O U-y", "(O|U-.|B-x(I-x)*L-x)*");
  expect_outputs("B M E | S", "(S|BM*E)*");
  expect_outputs("I-x E-x O | E-x", ".*");
}

TEST_F(Schemes, AStrayTagIsCountedAndStartsAChunk) {
  const Plan plan = plan_on("B-x I-x | O I-y | B-x O");
  EXPECT_THAT(texts_of(plan.notes),
              testing::Contains(AllOf(HasSubstr("d:4:"), HasSubstr("break their scheme"), HasSubstr("1 time"))));
  const Task& task = *plan.trials[0].task;
  EXPECT_EQ(task.features().fitted().labels.at(task.train()[1].truth[1]), "B-y");
}

}  // namespace
}  // namespace ssvm::test
