// No command replaces a file that ssvm did not write, and each replaces its own.
#include <set>

#include "cli/workspace.hpp"

namespace ssvm::test {
namespace {

struct ForeignFiles : Workspace {
  ForeignFiles() {
    write("figure.ini", "[data]\ngenerator = circle\n[figure f]\nkind = points\n");
    write("two", "1 1:1\n2 1:-1\n1 1:2\n2 1:-3\n");
    ok("ssvm train two -o m.h5");
  }

  void expect_kept(const std::string& file, const std::string& command) const {
    const std::string before = read(file);
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.status, 2) << command << ": " << file;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(file), HasSubstr("will not be replaced"))) << command;
    EXPECT_EQ(read(file), before) << command;
  }
};

struct Writer {
  std::string command, words;
  std::vector<std::string> files;  // that it writes, under o/
};

TEST_F(ForeignFiles, AreKeptByEachCommandThatWrites) {
  const std::vector<Writer> writers{
      {"train", "two -o o/m.h5", {"m.h5"}},
      {"export", "m.h5 -o o/m.txt", {"m.txt"}},
      {"plugin new", "oracle o", {"o.cpp", "CMakeLists.txt", "experiment.ini", "data.txt"}},
      {"run",
       "figure.ini --out o",
       {"report.html", "results.h5", "sweep.h5", "figures.h5", "figures/f.svg", "figures/f.png"}},
      {"report", "o", {"report.html", "results.h5", "figures.h5", "figures/f.svg", "figures/f.png"}}};
  std::set<std::string> commands{"show", "predict", "compare", "keys", "plugin list", "plugin check"};  // write none
  for (const auto& [command, words, files] : writers) {
    commands.insert(command);
    const std::string line = "ssvm " + command + " " + words;
    const std::string fresh = command == "report" ? "ssvm run figure.ini --out o" : "mkdir o";
    ok("rm -rf o fresh used; " + fresh + "; cp -r o fresh; " + line + "; " + line + "; mv o used");
    for (const std::string& file : files) {
      for (const std::string start : {"fresh", "used"}) {
        ok("rm -rf o; cp -r " + start + " o");
        write("o/" + file, "mine");
        expect_kept("o/" + file, line);
      }
    }
  }
  EXPECT_THAT(lines_of(ok("ssvm --help | grep -oP '^ *ssvm \\K[a-z]+( [a-z]+)?'")),
              testing::UnorderedElementsAreArray(commands));
}

TEST_F(ForeignFiles, IncludeThoseOfAnotherKindOrProgram) {
  ok("ssvm run figure.ini --out ours; h5mkgrp foreign.h5 model; svm-train two theirs.txt; ssvm export m.h5 -o m.txt");
  for (const std::string file : {"sequences.txt", "foreign.h5", "ours/results.h5", "m.txt"})
    expect_kept(file, "ssvm train classes.txt -o " + file);
  for (const std::string file : {"two", "theirs.txt", "./m.h5"}) expect_kept(file, "ssvm export m.h5 -o " + file);
}

TEST_F(ForeignFiles, AreKeptInTheFolderOfAStage) {
  write("o/nested/1/sweep.h5", "mine");
  expect_kept("o/nested/1/sweep.h5", "ssvm run e.ini --out o --set evaluation.outer_folds=2");
}

TEST_F(ForeignFiles, AreNotEmptyOnesOrTheImagesOfAFigureThatComesBack) {
  ok("touch empty.h5 empty.txt; ssvm train two -o empty.h5; ssvm export empty.h5 -o empty.txt");
  EXPECT_THAT(read("empty.txt"), testing::StartsWith("svm_type"));
  ok("ssvm run figure.ini --out ours; ssvm run e.ini --out ours; ssvm run figure.ini --out ours");
}

}  // namespace
}  // namespace ssvm::test
