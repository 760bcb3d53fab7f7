#include <fmt/format.h>

#include "cli/workspace.hpp"

namespace ssvm::test {
namespace {

using testing::HasSubstr;
using testing::Not;

using Line = std::function<std::string(int)>;

std::string lines(int count, const Line& line) {
  std::string text;
  for (int i = 0; i < count; ++i) text += line(i) + '\n';
  return text;
}

Line sparse_from(int first, int count = 3, int first_label = 0) {
  return [=](int i) {
    std::string line = std::to_string(first_label + i % 2);
    for (int k = 0; k < count; ++k) line += fmt::format(" {}:{}", first + k, 1 + i * (k + 1) % 7);
    return line;
  };
}

Line sentence_with(const std::string& tag) {
  return [=](int /*i*/) {
    return fmt::format("1\tdogs\t_\t{0}\t_\t_\t2\tdep\t_\t_\n2\tbark\t_\t{0}\t_\t_\t0\troot\t_\t_\n", tag);
  };
}

Line tokens_with(const std::string& tag) {
  return [=](int /*i*/) { return fmt::format("dogs {0} B-NP\nbark {0} O\n", tag); };
}

Line row_with(const std::string& cell) {
  return [=](int i) { return fmt::format(R"({{"x": {}, "z": {}, "y": "{}"}})", i % 7, cell, i % 2 == 0 ? 'a' : 'b'); };
}

struct Mismatch {
  Line training, later;
  std::string cause;
  bool shows_in_one_example = false;
};

TEST_F(Workspace, APlainMismatchStopsWithItsCauseUnlessItIsAllowed) {
  for (const auto& [training, later, cause, shows_in_one_example] : std::vector<Mismatch>{
           {sentence_with("X"), sentence_with("_"), "the field UPOS is missing"},
           {tokens_with("X"), tokens_with("_"), "column 2 is missing"},
           {row_with("1.5"), row_with("null"), "the column 'z' is missing"},
           {row_with("[1.5, 2]"), row_with("[1.5, 2, 3]"), "has 3 numbers, and in training it had 2", true},
           {sparse_from(1), sparse_from(0), "shifted by one"},
           {sparse_from(0), sparse_from(1), "shifted by one"},
           {sparse_from(1), sparse_from(1, 2), "no line has the feature 3"},
           {sparse_from(1), sparse_from(10), "none of its 3 features"},
           {sparse_from(1), sparse_from(1, 3, 5), "none of its 2 labels"}}) {
    SCOPED_TRACE(cause);
    write("train", lines(30, training));
    write("later", lines(30, later));
    write("short", lines(1, later));
    ok("ssvm train train -o m.h5 --set data.test=train");
    EXPECT_THAT(run("ssvm predict m.h5 train").err, Not(HasSubstr("warning")));
    EXPECT_EQ(run("ssvm predict m.h5 short").status, shows_in_one_example ? 2 : 0);
    for (const auto& [command, allowing] :
         {std::pair("ssvm predict m.h5 later", " --if-mismatch warn"),
          std::pair("ssvm compare later m.h5 m.h5", " --if-mismatch warn"),
          std::pair("ssvm train train -o n.h5 --set data.test=later", " --set data.if_mismatch=warn")}) {
      const Outcome stopped = run(command);
      EXPECT_EQ(stopped.status, 2) << command;
      EXPECT_THAT(stopped.err, testing::AllOf(HasSubstr("later:1: "), HasSubstr(cause)));
      const Outcome allowed = run(std::string(command) + allowing);
      EXPECT_EQ(allowed.status, 0) << command << allowed.err;
      EXPECT_THAT(allowed.err, testing::AllOf(HasSubstr("warning: later:1: "), HasSubstr(cause)));
    }
  }
}

TEST_F(Workspace, OrdinaryNewDataIsNoMismatch) {
  write("train", lines(30, sparse_from(1)));
  ok("ssvm train train -o m.h5");
  write("wider", lines(30, sparse_from(1, 4)));
  write("stand-in-labels", lines(30, [](int /*i*/) { return "9 1:1 2:1 3:1"; }));
  for (const std::string file : {"wider", "stand-in-labels"}) EXPECT_EQ(run("ssvm predict m.h5 " + file).status, 0);

  // Where each example has features of its own, so may the next.
  write("train", lines(30, [](int i) { return fmt::format("{} {}:1", i % 2, i + 1); }));
  write("later", lines(30, [](int i) { return fmt::format("{} {}:1", i % 2, i + 100); }));
  EXPECT_EQ(run("ssvm train train -o m.h5 --set data.test=later").status, 0);
}

TEST_F(Workspace, TextThatNoLaterInputCouldShareIsWarnedOf) {
  write("t.csv", "text,y\n" + lines(20, [](int i) { return fmt::format("word{},{}", i, i % 2); }));
  EXPECT_THAT(run("ssvm train t.csv -o m.h5 --set data.words=text").err, HasSubstr("use data.letters"));
  write("t.jsonl",
        lines(5, [](int /*i*/) { return R"({"s": ["we ask a thing", "it is not so"], "y": ["B-Q", "O"]})"; }));
  EXPECT_THAT(run("ssvm train t.jsonl -o m.h5").err, HasSubstr("most tokens are whole sentences"));
}

}  // namespace
}  // namespace ssvm::test
