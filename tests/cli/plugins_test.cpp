#include "cli/workspace.hpp"

namespace ssvm::test {
namespace {

struct Plugins : Workspace {
  Plugins() { write("e.ini", "[data]\ntrain = sequences.txt\n[objective]\nrescaling = margin, slack\n"); }

  Outcome with_faults(const std::string& command, const std::string& kind, const std::string& fault) const {
    const std::string sets =
        fault == "ignores-loss" ? "name=" + fault : "name=faulty --set " + kind + ".fault=" + fault;
    return run("ssvm " + command + " e.ini --plugin-dir $BUILD/fixtures/faulty --set " + kind + "." + sets);
  }
};

TEST_F(Plugins, TheCheckNamesEachFault) {
  for (const auto& [kind, fault, message] : std::vector<std::array<std::string, 3>>{
           {"oracle", "off-by-one", "FAILED  oracle 'faulty' finds the best output"},
           {"oracle", "ignores-loss", "as if it ignores the loss"},
           {"oracle", "ignores-forbidden", "FAILED  oracle 'faulty' honours forbidden entries"},
           {"oracle", "transposed", "FAILED  oracle 'faulty' gives the true marginals"},
           {"oracle", "not-thread-safe", "not thread-safe"},
           {"oracle", "out-of-range", "out of range"},
           {"oracle", "throws", "out of order"},
           {"oracle", "crashes", "the process crashed"},
           {"loss", "truth-costs", "the truth costs 1"},
           {"loss", "negative", "not negative"},
           {"loss", "wrong-form", "FAILED  loss 'faulty': its declared forms"},
           {"features", "transposed", "FAILED  features 'faulty': an output's score equals w . Psi"}}) {
    const Outcome outcome = with_faults("plugin check", kind, fault);
    EXPECT_EQ(outcome.status, 1) << fault;
    EXPECT_THAT(outcome.out, HasSubstr(message)) << fault;
  }
  EXPECT_THAT(with_faults("plugin check", "oracle", "off-by-one").out,
              AllOf(HasSubstr(": 2 parts, 3 states"), HasSubstr("pair(0, 2, .)")));
  const Outcome sound = with_faults("plugin check", "oracle", "none");
  EXPECT_EQ(sound.status, 0) << sound.out;
  EXPECT_THAT(sound.out, AllOf(HasSubstr("calls per second"), Not(HasSubstr("skipped"))));
}

TEST_F(Plugins, TheCheckSaysHowMuchItTested) {
  EXPECT_THAT(ok("ssvm plugin check e.ini"),
              AllOf(testing::ContainsRegex("[1-9][0-9]* of them by brute force; [1-9][0-9]* valid rivals"),
                    HasSubstr("All checks passed")));
  ok("for node in $(seq 0 29); do echo $((node % 3)) qid:1 1:$node; done > large.txt; echo 1 0 1 > edges.txt");
  EXPECT_THAT(
      ok("ssvm plugin check e.ini --set data.train=large.txt --set data.train_edges=edges.txt"),
      AllOf(HasSubstr(", 0 of them by brute force"), HasSubstr("no case small enough"), Not(HasSubstr("passed"))));
  const Outcome alone = with_faults("plugin check --set oracle.name=peeks", "features", "allows-one");
  EXPECT_EQ(alone.status, 1);
  EXPECT_THAT(alone.out,
              AllOf(HasSubstr("; 0 valid rivals tried"), HasSubstr("tested nothing"), Not(HasSubstr("passed"))));
}

TEST_F(Plugins, TheCheckKeepsToWhatAnOracleAllows) {
  write("sets.txt", "a,b 1:1 2:0.5\nc 1:-1\nb,d 2:1\na,d 1:0.3 2:-1\n");
  EXPECT_THAT(ok("ssvm plugin check e.ini --plugin-dir $BUILD/fixtures/working --set data.train=sets.txt "
                 "--set oracle.name=at-most-two"),
              HasSubstr("All checks passed"));
}

TEST_F(Plugins, OneOfRecordsReadsItsOwnTextAndIsCaughtIfItMissesLongItems) {
  std::string text = "a remarkably long word\n";
  for (int line = 0; line < 60; ++line) text += "a cat\nto a\n";
  write("text", text);
  write("e.ini", "[data]\ntrain = text\nformat = records\n[features]\nname = words\n");
  const std::string ssvm = "SSVM_PLUGIN_PATH=$BUILD/fixtures/working ssvm ";
  ok(ssvm + "run e.ini --out o");
  EXPECT_EQ(ok("echo toacat | " + ssvm + "predict o -"), "to a cat\n");
  EXPECT_THAT(run("echo a cat | " + ssvm + "predict o -").err, HasSubstr("1 example: error 0.00%"));
  ok(ssvm + "plugin check e.ini");
  const Outcome outcome = run(ssvm + "plugin check e.ini --set oracle.longest=9");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("FAILED  oracle 'cutter' can return any output"), HasSubstr("'a remarkably long word'")));
}

TEST_F(Plugins, TheBuiltInOnesOfItemsPassTheCheck) {
  write("pairs", ">a\nACGTTACA-\n>b\nAC--TACAG\n>a\nA-C\n>b\nGGC\n");
  write("chunks", "a B-X\nb I-X\nb I-X\nc O\nb B-Y\na B-X\n");
  write("trees", "(ROOT (S (N (a x) (a x)) (V (b y) (N (N (a z)) (a x)))))\n(ROOT (S (N (a x)) (b y)))\n");
  write("grades", "2 qid:1 1:1\n1 qid:1 1:0.2\n3 qid:1 1:0.4\n");
  for (const char* keys :
       {"data.train=pairs", "data.train=chunks --set features.name=segments", "data.train=trees --set loss.name=f1",
        "data.train=grades --set features.name=ranking --set loss.name=swapped-pairs"}) {
    EXPECT_THAT(ok(std::string("ssvm plugin check e.ini --set ") + keys), testing::ContainsRegex("\nok +oracle"))
        << keys;
  }
}

TEST_F(Plugins, ATruthThatIsNoOutputIsRefusedWithItsLine) {
  write("sequences.txt", "1 qid:1 1:1\n2 qid:1 1:2\n\n1 qid:2 1:1\n2 qid:2 1:1\n3 qid:2 1:3\n");
  for (const std::string command : {"plugin check", "run"}) {
    const Outcome outcome = with_faults(command, "features", "rejects-truth");
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr("sequences.txt:4: the truth of the example that starts here is not an output"));
  }
}

TEST_F(Plugins, TheBuiltInOnesPassTheCheck) {
  ok("for file in "
     "$SOURCE/tests/cases/{binary,regression,multiclass-costs,chain,chain-costs,taxonomy,multilabel,graph}.ini; do "
     "ssvm plugin check $file; done");
}

TEST_F(Plugins, TrainingFailsWithTheNameOfAFaultyPlugin) {
  for (const auto& [kind, fault, message] :
       std::vector<std::array<std::string, 3>>{{"oracle", "off-by-one", "claims to be exact"},
                                               {"oracle", "ignores-loss", "claims to be exact"},
                                               {"oracle", "out-of-range", "out of range"},
                                               {"oracle", "throws", "out of order"},
                                               {"loss", "nan", "it returned nan"},
                                               {"loss", "wrong-form", "disagrees with its declared form"},
                                               {"features", "nan", "coefficient nan"},
                                               {"features", "out-of-range", "out of range"},
                                               {"features", "transposed", "not w . Psi"}}) {
    EXPECT_EQ(with_faults("run --out o --set objective.rescaling=margin", kind, fault).status, 1) << fault;
    const nlohmann::json trial = shown("o")[0];
    EXPECT_EQ(trial["status"], "failed") << fault;
    EXPECT_THAT(trial.value("reason", ""), AllOf(testing::StartsWith(kind + " '"), HasSubstr(message))) << fault;
  }
  EXPECT_THAT(with_faults("run --out o", "oracle", "ignores-forbidden").out, HasSubstr("which is forbidden"));
}

TEST_F(Plugins, TrainingHoldsTheFormOfALossThatItUsesAgainstItsValue) {
  write("picture", "1 qid:1 1:1\n1 qid:1 1:0.5\n0 qid:1 1:-1\n0 qid:1 1:0.2\n");
  const std::string boxes = "picture --set features.name=boxes --set loss.name=";
  const std::string chains = "sequences.txt --set oracle.name=elimination --set loss.name=thorough";
  for (const auto& [words, fault] :
       std::vector<std::array<std::string, 2>>{{boxes + "overlap", "by-counts"},
                                               {boxes + "extra-cells", "per-item"},
                                               {chains, "per-part"},
                                               {chains + " --set objective.class_weight=balanced", "per-part"}}) {
    const std::string train = "ssvm train --plugin-dir $BUILD/fixtures/faulty -o m.h5 " + words;
    ok(train);
    EXPECT_THAT(run(train + " --set loss.fault=" + fault).err, HasSubstr("disagrees with its declared form")) << words;
  }
}

TEST_F(Plugins, ALibraryThatCannotBeUsedIsNamedWithTheCause) {
  const Outcome outcome =
      run("mkdir p; cp $BUILD/fixtures/unloadable/*.so p; head -c 3000 $BUILD/fixtures/faulty/faulty.so > p/cut.so; "
          "SSVM_PLUGIN_PATH=/nowhere:p ssvm plugin list");
  EXPECT_THAT(lines_of(outcome.err),
              ElementsAre(HasSubstr("cut.so: not loaded: the file is truncated"),
                          HasSubstr("no_entry.so: not loaded: the symbol ssvm_entry is missing"),
                          HasSubstr("undefined symbol: defined_nowhere"), HasSubstr("built for ABI version 42")));
  EXPECT_THAT(outcome.out, AllOf(HasSubstr("oracle viterbi"), HasSubstr("loss.epsilon (number, default 0.1)"),
                                 HasSubstr("features.pairs (none|all")));
}

TEST_F(Plugins, AModelSaysWhichPluginItLacksAndLoadsNoneByItself) {
  ok("ssvm train sequences.txt -o m.h5 --set oracle.name=faulty --plugin-dir $BUILD/fixtures/faulty");
  const Outcome outcome = run("ssvm predict m.h5 sequences.txt");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("the oracle plugin 'faulty', version 7"));
  EXPECT_THAT(read("m.h5"), Not(HasSubstr("faulty.so")));
}

TEST_F(Plugins, TheDocsShowTheExamplesAsTheyAre) {
  const std::string manual = ok("cat $SOURCE/docs/*.md");
  for (const std::string file : {"chain-oracle/plain_chain.cpp", "classic-multiclass/tutorial.cpp", "library/main.cpp",
                                 "scaffold/structure.cpp"}) {
    EXPECT_NE(manual.find(ok("sed s/@NAME@/matching/g $SOURCE/examples/" + file)), std::string::npos) << file;
  }
  EXPECT_LE(lines_of(ok("cat $SOURCE/examples/chain-oracle/plain_chain.cpp")).size(), 40);
}

TEST_F(Plugins, AnOracleWithMarginalsTrainsACrfOnPlainFeatures) {
  const std::string crf = "ssvm train sequences.txt --set learner.name=crf --set solver.tolerance=1e-9 ";
  ok(crf + "-o built-in.h5");
  ok(crf +
     "-o own.h5 --plugin-dir $BUILD/fixtures/faulty --set features.name=faulty --set features.fault=none "
     "--set oracle.name=faulty --set oracle.fault=none");
  EXPECT_NEAR(shown("own.h5")[0]["primal"], shown("built-in.h5")[0]["primal"], 1e-6);
}

}  // namespace
}  // namespace ssvm::test
