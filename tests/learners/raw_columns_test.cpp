// Columns in any unit, and a large C, may cost a few times the passes, but no more.
#include "harness/trials.hpp"
#include "support/parallel.hpp"
#include "support/random.hpp"
#include "support/text.hpp"

namespace ssvm::test {
namespace {

using Sets = std::vector<std::string>;

enum class Columns : std::uint8_t { tidy, raw };

/// Lines of ten words each, some of which tell of the label. Raw ones also have a length, a year and a time in seconds.
std::string texts(const std::string& features, Columns columns) {
  constexpr std::size_t words_in_range = 300;
  Random random(1);
  std::string text;
  for (std::size_t line = 0; line < 1200; ++line) {
    const std::size_t label = random.below(features == "binary" ? 2 : 4);
    text += std::to_string(label);
    if (features == "multilabel") text += fmt::format(",{}", 4 + random.below(3));
    if (features == "chain") text += fmt::format(" qid:{}", line / 4);
    for (std::size_t range = 0; range < 10; ++range) {
      const std::size_t word = random.below(3) == 0 ? 5 * label + random.below(5) : random.below(words_in_range);
      text += fmt::format(" {}:0.3", 1 + range * words_in_range + word);
    }
    const std::array extra{20 * label + random.below(400), 1990 + random.below(35),
                           1'600'000'000 + random.below(1 << 26)};
    if (columns == Columns::raw) text += fmt::format(" 5001:{} 5002:{} 5003:{}", extra[0], extra[1], extra[2]);
    text += '\n';
  }
  return text;
}

/// Chains over a few correlated columns, whose units lie a factor of ten apart if they are raw.
std::string readings(Columns columns) {
  Random random(2);
  std::string text;
  for (std::size_t line = 0; line < 900; ++line) {
    const std::size_t label = random.below(3);
    const double common = random.normal();
    text += fmt::format("{} qid:{}", label, line / 6);
    for (std::size_t column = 0; column < 6; ++column) {
      const double value = common + random.normal() + (column % 3 == label ? 1.5 : 0);
      text += fmt::format(" {}:{}", column + 1, columns == Columns::raw ? std::pow(10, column) * (value + 20) : value);
    }
    text += '\n';
  }
  return text;
}

/// The bound must lie under the objective of a far more exact fit. Threads and a kill must change no bit.
void expect_proof(const Trial& trial, double most_passes) {
  KeptState counter(SIZE_MAX);
  const Fit fit = trial.fit({.checkpoints = &counter});
  ASSERT_EQ(fit.summary.status, "converged") << fit.summary.reason;
  EXPECT_LE(fit.summary.passes, most_passes);

  KeptState kept(counter.offers - std::min<std::size_t>(counter.offers, 4));
  with_threads(1, [&] { trial.fit({.checkpoints = &kept}); });
  const Fit resumed = trial.fit({.checkpoints = &kept});
  EXPECT_EQ(resumed.summary.dual, fit.summary.dual);
  EXPECT_TRUE(resumed.model.weights.input.values == fit.model.weights.input.values);

  Trial exact = trial;
  FitOptions& options = exact.options;
  options.tolerance = 1e-6;
  options.max_passes = 3 * static_cast<std::size_t>(fit.summary.passes);
  EXPECT_LE(fit.summary.dual, exact.fit().summary.primal);
}

struct WideData : testing::TestWithParam<std::tuple<std::string, std::string>> {};

TEST_P(WideData, RawColumnsCostFewMorePasses) {
  const auto& [features, setting] = GetParam();
  const Sets sets{"features.name=" + features, setting};
  const double of_tidy = trial_on(texts(features, Columns::tidy), sets).fit().summary.passes;
  expect_proof(trial_on(texts(features, Columns::raw), sets), 4 * of_tidy + 40);
}

INSTANTIATE_TEST_SUITE_P(RawColumns, WideData,
                         testing::Combine(testing::Values("binary", "multiclass", "multilabel", "chain"),
                                          testing::Values("objective.penalty=linear", "objective.penalty=squared",
                                                          "objective.rescaling=slack", "learner.name=crf")));

TEST(RawColumns, ChainsOfFewColumnsTakeFewPassesAtAnyC) {
  for (const Columns columns : {Columns::tidy, Columns::raw}) {
    for (const std::string c : {"1", "10000"}) {
      for (const std::string setting :
           {"objective.penalty=linear", "objective.penalty=squared", "objective.rescaling=slack"}) {
        SCOPED_TRACE(fmt::format("{}, C = {}", setting, c));
        expect_proof(trial_on(readings(columns), {"features.name=chain", "objective.c=" + c, setting}), 150);
      }
    }
  }
}

TEST(RawColumns, NewtonsStepsDoNotDependOnTheUnitsOrC) {
  for (const Columns columns : {Columns::tidy, Columns::raw}) {
    std::string rows = readings(columns);
    for (std::size_t at = 0; (at = rows.find(" qid:")) != std::string::npos;)
      rows.erase(at, rows.find(' ', at + 1) - at);
    for (const std::string c : {"0.01", "1", "10000"}) {
      for (const std::string setting : {"objective.penalty=linear", "objective.penalty=squared"}) {
        SCOPED_TRACE(fmt::format("{}, C = {}", setting, c));
        const Trial trial = trial_on(rows, {"objective.c=" + c, setting});
        EXPECT_EQ(trial.settings.text("solver.name"), "newton");
        expect_proof(trial, 30);
      }
    }
  }
}

TEST(RawColumns, ATableMayHoldTimesInSeconds) {
  for (const std::size_t classes : {2, 3, 7}) {
    Random random(classes);
    std::string rows;
    for (std::size_t line = 0; line < 2000; ++line) {
      const std::size_t label = random.below(classes);
      const double hint = static_cast<double>(label) + random.normal();
      rows += fmt::format("{} 1:{} 2:{} 3:{}\n", label, hint, random.normal(), 1'600'000'000 + random.below(1 << 26));
    }
    for (const std::string setting : {"solver.name=auto", "solver.name=n-slack", "learner.name=crf"}) {
      const Summary summary = trial_on(rows, {setting, "solver.max_passes=200"}).fit().summary;
      EXPECT_EQ(summary.status, "converged") << classes << " classes, " << setting;
    }
  }
}

TEST(RawColumns, ManyRareOnesCostFewMorePasses) {
  Random random(4);
  const std::string tidy = texts("multiclass", Columns::tidy);
  std::string raw;
  for (const std::string& line : lines_of(tidy))
    raw += fmt::format("{} {}:{}\n", line, 5001 + random.below(100), 1000 + random.below(4000));
  for (const std::string learner : {"learner.name=svm", "learner.name=crf"})
    expect_proof(trial_on(raw, {learner}), 4 * trial_on(tidy, {learner}).fit().summary.passes + 40);
}

TEST(RawColumns, SeparableRowsInLargeUnitsAreProven) {
  Random random(5);
  std::string rows;
  for (std::size_t line = 0; line < 40; ++line) {
    rows += std::to_string(line % 2);
    for (std::size_t column = 1; column <= 100; ++column) rows += fmt::format(" {}:{}", column, 1e5 * random.normal());
    rows += '\n';
  }
  for (const std::string setting : {"solver.name=auto", "solver.name=newton", "objective.intercept=free"})
    EXPECT_EQ(trial_on(rows, {setting}).fit().summary.status, "converged") << setting;
}

}  // namespace
}  // namespace ssvm::test
