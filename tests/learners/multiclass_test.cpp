#include "harness/trials.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

using Sets = std::vector<std::string>;

/// A row for each class, of a few words. Some rows are empty.
std::string texts(std::size_t classes, std::size_t words, std::size_t length = 4) {
  Random random(4);
  std::string text;
  for (std::size_t label = 0; label < classes; ++label) {
    text += std::to_string(label);
    for (std::size_t part = 0; label % 50 != 0 && part < length; ++part)
      text += fmt::format(" {}:0.5", length * random.below(words / length) + part);
    text += '\n';
  }
  return text;
}

TEST(Multiclass, ResumesToTheSameBitsAmongManyRivals) {
  Random random(5);
  std::string text;
  for (int row = 0; row < 120; ++row) {
    const std::array x{random.normal(), random.normal(), random.normal()};
    text += fmt::format("{} 1:{} 2:{} 3:{}\n", row % 40, x[0], x[1], x[2]);
  }
  const Trial trial = trial_on(text, {"solver.name=multiclass", "solver.tolerance=1e-9", "solver.max_passes=40"});
  for (const std::size_t offer : {2, 5, 8}) {
    KeptState kept(offer);
    const Fit whole = trial.fit({.checkpoints = &kept});
    ASSERT_FALSE(kept.empty());
    EXPECT_TRUE(trial.fit({.checkpoints = &kept}).model.weights.input.values == whole.model.weights.input.values);
  }
}

TEST(Multiclass, ProvesTheOptimumOfNSlack) {
  for (const std::string set : {"objective.c=1", "objective.c=1e-9", "objective.intercept=none"}) {
    SCOPED_TRACE(set);
    const Summary ours = trial_on(texts(110, 40), {set, "solver.name=multiclass"}).fit().summary;
    const Summary other = trial_on(texts(110, 40), {set, "solver.name=n-slack"}).fit().summary;
    ASSERT_EQ(ours.status, "converged") << ours.reason;
    ASSERT_EQ(other.status, "converged") << other.reason;
    EXPECT_LE(ours.dual, other.primal);
    EXPECT_GE(ours.primal, other.dual);
  }
}

TEST(Multiclass, GivesTheSameBitsOnAnyNumberOfThreads) {
  const Trial trial = trial_on(texts(110, 40), {"solver.name=multiclass"});
  std::vector<Vector> weights;
  for (const std::size_t threads : {1, 3})
    with_threads(threads, [&] { weights.push_back(trial.fit().model.weights.input.values); });
  EXPECT_TRUE(weights[0] == weights[1]);
}

TEST(Multiclass, IsChosenOnlyWhereItSuits) {
  const std::string wide = texts(600, 4000);
  const auto solver_for = [](const std::string& text, const Sets& sets) {
    return trial_on(text, sets).settings.text("solver.name");
  };
  EXPECT_EQ(solver_for(wide, {}), "multiclass");
  for (const std::string set :
       {"objective.rescaling=slack", "kernel.name=rbf", "features.hidden=2", "features.name=signed-multiclass",
        "objective.penalty=squared", "oracle.name=enumerate"})
    EXPECT_EQ(solver_for(wide, {set}), "n-slack") << set;
  EXPECT_EQ(solver_for(texts(600, 40), {}), "newton");
  EXPECT_EQ(solver_for(texts(600, 1200, 200), {}), "n-slack");
  EXPECT_EQ(solver_for(texts(400, 8000), {}), "n-slack");
  EXPECT_THAT(refusal([&] { solver_for(wide, {"solver.name=multiclass", "kernel.name=rbf"}); }),
              HasSubstr("only linear models"));
}

}  // namespace
}  // namespace ssvm::test
