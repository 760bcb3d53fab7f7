// For every structure, a fold predicts what a model does that was trained on a file of the fold's examples alone.
#include <numeric>

#include "harness/samples.hpp"
#include "harness/trials.hpp"
#include "support/text.hpp"

namespace ssvm::test {
namespace {

using Sets = std::vector<std::string>;
using Texts = std::vector<std::string>;

constexpr std::size_t count = 24;

/// The text of each example, and what stands above them in a file.
struct Sample {
  Sets settings;
  Texts examples;
  std::string header = {};
  Texts edges = {};
};

Texts make(const std::function<std::string(std::size_t)>& example) {
  Texts examples;
  for (std::size_t e = 0; e < count; ++e) examples.push_back(example(e));
  return examples;
}

/// Its last feature is one that few other rows have.
std::string row(Random& random) {
  return fmt::format(" 1:{:.3f} 2:{:.3f} {}:0.5\n", random.normal(), random.normal(), 3 + random.below(30));
}

std::string group(Random& random, std::size_t e, std::size_t labels) {
  std::string text;
  for (std::size_t line = 0; line < 3; ++line)
    text += fmt::format("{} qid:{}{}", e == 5 ? labels : random.below(labels), e, row(random));
  return text;
}

std::string chunks(Random& random) {
  std::string text;
  for (std::size_t chunk = 0; chunk < 3; ++chunk) {
    const std::size_t type = random.below(3);
    for (std::size_t t = 0, length = 1 + random.below(random.below(9) == 0 ? 5 : 2); t < length; ++t)
      text += fmt::format("w{} {}-T{}\n", type + random.below(3), t == 0 ? 'B' : 'I', type);
  }
  return text + "end O\n\n";
}

std::string phrase(Random& random, int depth) {
  if (depth == 0) return fmt::format("(T{} w{})", random.below(3), random.below(5));
  const std::string left = phrase(random, depth - 1);
  return fmt::format("(P{} {} {})", random.below(3), left, phrase(random, static_cast<int>(random.below(depth))));
}

std::string aligned_pair(Random& random) {
  std::string upper = "A";
  std::string lower = "A";
  for (int column = 0; column < 6; ++column) {
    const std::size_t gap = random.below(6);
    upper += gap == 0 ? '-' : static_cast<char>('A' + random.below(1 + random.below(20)));
    lower += gap == 1 ? '-' : static_cast<char>('A' + random.below(4));
  }
  return fmt::format(">a\n{}\n>b\n{}\n", upper, lower);
}

std::vector<Sample> samples(const Scratch& scratch) {
  Random random(8);
  const auto lines = [&](const std::function<std::string(std::size_t)>& label) {
    return make([&](std::size_t e) { return label(e) + row(random); });
  };
  const Texts two = lines([](std::size_t e) { return std::to_string(e % 2); });
  const Texts many = lines([](std::size_t e) { return std::to_string(e == 7 ? 3 : e % 3); });
  const Texts numbers = lines([&](std::size_t /*e*/) { return fmt::format("{:.2f}", random.normal()); });
  const Texts sets =
      lines([&](std::size_t e) { return fmt::format("{},{}", random.below(2), e == 3 ? 9 : 2 + random.below(2)); });
  const Texts groups = make([&](std::size_t e) { return group(random, e, 3); });
  const Texts sentences = make([&](std::size_t /*e*/) { return chunks(random); });
  const Texts edges = make([](std::size_t e) { return fmt::format("{0} 0 1\n{0} 0 2 {1}:1\n", e, 1 + e % 13); });
  const Texts table = make([&](std::size_t e) {
    return fmt::format("{},c{},{:.2f}\n", e % 5 == 0 ? "" : fmt::format("{:.1f}", 50 + 9 * random.normal()),
                       random.below(12), 900 * random.normal());
  });
  const std::string tree = "features.tree=" + scratch.write("tree", "r x\nr y\nx 0\nx 1\ny 2\ny 3\n");
  return {{{"features.name=binary", "objective.class_weight=balanced"}, two},
          {{"features.name=binary", "kernel.name=rbf", "kernel.gamma=0.5"}, two},
          {{"features.name=multiclass", "data.scale=standard"}, many},
          {{"features.name=multiclass", "kernel.name=rbf", "kernel.gamma=0.5"}, many},
          {{"features.name=multiclass", "features.hidden=2"}, many},
          {{"features.name=multiclass", "learner.name=nearest-neighbours"}, many},
          {{"features.name=signed-multiclass"}, many},
          {{"features.name=taxonomy", tree}, many},
          {{"features.name=regression"}, numbers},
          {{"features.name=regression"}, table, "size,kind,price\n"},
          {{"features.name=multilabel", "features.pairs=all"}, sets},
          {{"features.name=chain", "objective.rescaling=slack"}, groups},
          {{"features.name=chain", "kernel.name=polynomial", "kernel.gamma=0.5"}, groups},
          {{"features.name=chain"}, sentences},
          {{"features.name=graph"}, groups, "", edges},
          {{"features.name=ranking"}, groups},
          {{"features.name=pointwise-ranking"}, groups},
          {{"features.name=segments"}, sentences},
          {{"features.name=dependency"}, make([&](std::size_t /*e*/) { return random_treebank(random, 1, 5); })},
          {{"features.name=grammar"}, make([&](std::size_t /*e*/) { return "(ROOT " + phrase(random, 2) + ")\n"; })},
          {{"features.name=alignment"}, make([&](std::size_t /*e*/) { return aligned_pair(random); })}};
}

TEST(Folds, PredictAsModelsThatAreTrainedApart) {
  const Scratch scratch;
  for (const Sample& sample : samples(scratch)) {
    SCOPED_TRACE(testing::PrintToString(sample.settings));
    const auto with_file = [&](Sets sets, const std::string& split, const Subset& examples) {
      std::string text = sample.header;
      std::string edges;
      for (const std::size_t e : examples) {
        text += sample.examples[e];
        if (!sample.edges.empty()) edges += sample.edges[e];
      }
      sets.push_back(fmt::format("data.{}={}", split, scratch.write(split, text)));
      if (!edges.empty())
        sets.push_back(fmt::format("data.{}_edges={}", split, scratch.write(split + ".edges", edges)));
      return sets;
    };
    Subset all(count);
    std::iota(all.begin(), all.end(), 0);
    Sets whole = with_file(sample.settings, "train", all);
    whole.emplace_back("evaluation.folds=3");
    const Trial trial = plan_for(whole).trials[0];
    const TrialResult result = run_trial(trial);
    ASSERT_TRUE(result.held_out.contains("cv")) << result.record.summary.reason;
    const Predictions& pooled = result.held_out.at("cv");

    const CrossValidation validation(trial);
    for (const Fold& fold : validation.folds()) {
      Texts predicted;
      for (const std::size_t e : fold.held_out) {
        for (std::size_t line = pooled.example_start[e]; line < pooled.example_start[e + 1]; ++line)
          predicted.push_back(pooled.predicted[line]);
      }
      const Sets apart = with_file(with_file(sample.settings, "train", fold.train), "test", fold.held_out);
      EXPECT_EQ(predicted, train_with(apart).held_out.at("test").predicted);
    }
  }
}

}  // namespace
}  // namespace ssvm::test
