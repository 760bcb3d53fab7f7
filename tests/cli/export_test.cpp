#include <fmt/format.h>

#include "cli/workspace.hpp"
#include "support/random.hpp"

namespace ssvm::test {
namespace {

struct Export : Workspace {
  Export() {
    Random random(5);
    std::map<std::string, std::string> files;
    for (int line = 0; line < 400; ++line) {
      const int label = static_cast<int>(random.below(5));
      const std::string later = line < 100 ? "" : "later-";
      const double x = 3 + label % 2 + 0.7 * random.normal();
      const std::string row = fmt::format(" 2:{} 3:{} 7:{}{}\n", x, label % 3 + random.normal(), random.normal(),
                                          later.empty() ? "" : " 9:0.3");
      files[later + "many"] += std::to_string(7 - 3 * label) + row;
      files[later + "two"] += (label % 2 == 0 ? "-1" : "1") + row;
      files[later + "numbers"] += std::to_string(x * x) + row;
    }
    for (const auto& [name, text] : files) write(name, text);
  }

  /// Ours, and then svm-predict's.
  std::array<std::vector<std::string>, 2> predictions(const std::string& data, const std::string& options) const {
    ok(fmt::format(
        "ssvm train {0} -o m.h5 {1}; ssvm export m.h5 --format libsvm -o m.txt; svm-predict later-{0} m.txt theirs",
        data, options));
    return {lines_of(ok("ssvm predict m.h5 later-" + data)), lines_of(read("theirs"))};
  }
};

TEST_F(Export, SvmPredictGivesOurPredictions) {
  for (const std::string options :
       {"", "--set data.scale=standard", "--set kernel.name=rbf --set objective.c=30",
        "--set kernel.name=polynomial --set kernel.degree=2 --set objective.intercept=regularized"}) {
    SCOPED_TRACE(options);
    for (const std::string data : {"two", "many", "numbers"}) {
      const auto [ours, theirs] = predictions(data, options + (data == "many" ? " --set learner.name=one-vs-one" : ""));
      ASSERT_EQ(ours.size(), 300);
      ASSERT_EQ(theirs.size(), 300);
      for (std::size_t line = 0; line < ours.size(); ++line)
        ASSERT_NEAR(std::stod(ours[line]), std::stod(theirs[line]), 1e-3) << data << ':' << line;
    }
  }
}

TEST_F(Export, WhatTheFormatCannotHoldIsRefusedWithTheReason) {
  write("words", "cat 1:1\ndog 1:2\n");
  write("table.csv", "size,kind\n1.5,1\n2.5,2\n");
  for (const auto& [training, reason] : std::map<std::string, std::string>{
           {"many", "learner.name = one-vs-one"},
           {"many --set learner.name=one-vs-rest", "a machine for each pair"},
           {"two --set kernel.name=laplacian", "its kernel is 'laplacian'"},
           {"two --set kernel.name=rbf --set data.scale=minmax", "it scales its features"},
           {"two --set learner.name=nearest-neighbours", "no SVM"},
           {"two --set learner.name=kernel-density --set kernel.name=linear --set data.scale=standard", "no SVM"},
           {"sequences.txt", "its features are 'chain'"},
           {"words", "is not a whole number"},
           {"table.csv", "it reads csv data"}}) {
    ok("ssvm train -o m.h5 " + training);
    const Outcome outcome = run("ssvm export m.h5 --format libsvm -o m.txt");
    EXPECT_EQ(outcome.status, 2) << training;
    EXPECT_THAT(outcome.err, HasSubstr(reason));
    EXPECT_FALSE(fs::exists(*this / "m.txt"));
  }
}

}  // namespace
}  // namespace ssvm::test
