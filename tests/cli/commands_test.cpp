#include "cli/workspace.hpp"

namespace ssvm::test {
namespace {

using Commands = Workspace;

TEST_F(Commands, KeysListsTypesAndDefaults) {
  EXPECT_THAT(ok("ssvm keys"), AllOf(testing::ContainsRegex("objective.c = 1 +a number above 0\n +the cost of slack"),
                                     testing::ContainsRegex("objective.rescaling = margin +margin, slack")));
}

TEST_F(Commands, HelpVersionAndBadUsage) {
  EXPECT_THAT(ok("ssvm --help"), HasSubstr("ssvm plugin check"));
  EXPECT_THAT(ok("ssvm run --help"), HasSubstr("--dry-run"));
  EXPECT_THAT(ok("ssvm --version"), testing::StartsWith("ssvm 0."));
  for (const char* line : {"", "frobnicate", "run", "run e.ini --thread 2", "run e.ini --threads 0", "run missing.ini",
                           "run e.ini --set objective.cc=1", "run e.ini --shard 3/2", "train classes.txt",
                           "train classes.txt -o classes.txt", "show .", "predict e.ini classes.txt"}) {
    const Outcome outcome = run(std::string("ssvm ") + line);
    EXPECT_EQ(outcome.status, 2) << line;
    EXPECT_EQ(outcome.out, "") << line;
    EXPECT_THAT(outcome.err, HasSubstr("ssvm: ")) << line;
  }
  EXPECT_THAT(ok("ssvm run e.ini --dry-run"), HasSubstr("6 trials to run"));
  EXPECT_EQ(ok("ls"), "classes.txt\ne.ini\nsequences.txt\n");
}

TEST_F(Commands, ARerunDoesOnlyWhatIsMissing) {
  EXPECT_THAT(ok("ssvm run e.ini"), HasSubstr("Best by cross-validated error"));
  const nlohmann::json first = results_in("results/e");
  EXPECT_THAT(statuses_in("results/e"), AllOf(testing::SizeIs(6), testing::Each("converged")));
  EXPECT_EQ(first[0]["settings"]["oracle.name"], "enumerate");
  fs::remove(*this / "results/e/" + first[0]["model"].get<std::string>());
  write("results/e/" + first[1]["model"].get<std::string>(), "damaged");
  EXPECT_THAT(run("ssvm run e.ini --threads 1").err, HasSubstr("6 trials, 2 to run"));
  EXPECT_EQ(results_in("results/e"), first);
  EXPECT_THAT(ok("rm results/e/results.h5; ssvm show results/e >/dev/null; h5dump -d trials results/e/results.h5"),
              AllOf(HasSubstr("\"objective.c\""), HasSubstr("\"cv.error\""), HasSubstr("( 6 )")));
  EXPECT_EQ(lines_of(ok("ssvm show results/e --format csv")).size(), 7);
}

TEST_F(Commands, StaleTrialsAreKeptButNeverShown) {
  const std::string line =
      "ssvm run e.ini --out o --set objective.c=1 --set objective.risk=sum --set oracle.name=plain-c --plugin-dir p";
  ok("mkdir p; cp $BUILD/fixtures/working/plain_c.so p; " + line);
  std::set<std::string> ids{shown("o")[0]["id"].get<std::string>()};
  for (const std::string change :
       {"echo '1 1:1' >> classes.txt", "echo >> p/plain_c.so", "printf '[solver]\\ntolerance = 0.01' >> e.ini"}) {
    ok(change + "; " + line);
    ASSERT_EQ(shown("o").size(), 1);
    EXPECT_TRUE(ids.insert(shown("o")[0]["id"].get<std::string>()).second) << change;
  }
  EXPECT_EQ(ok("ls o/trials | wc -l"), "4\n");
  EXPECT_THAT(read("o/report.html"), HasSubstr("1 trial: 1 converged"));
}

TEST_F(Commands, PredictSpellsLabelsAsTheTrainingFileDoes) {
  write("train.txt", "+1 1:1\n-1 1:-1\n1.0 1:2\n");
  ok("gzip -c train.txt | ssvm train - -o m.h5 --set objective.c=100 --set objective.intercept=none --set "
     "solver.tolerance=1e-9");
  const Outcome labelled = run("printf '1 1:3\\n1 1:-3\\n' | ssvm predict m.h5 -");
  EXPECT_EQ(labelled.out, "+1\n-1\n");
  EXPECT_THAT(labelled.err, HasSubstr("error 50.00%"));
  const Outcome bare = run("printf '1:3\\n1:-0.5\\n' | ssvm predict m.h5 - --scores");
  EXPECT_THAT(lines_of(bare.out),
              ElementsAre("prediction,score", testing::MatchesRegex("\\+1,(3|3\\.0000.*|2\\.9999.*)"),
                          testing::StartsWith("-1,-0.")));
  EXPECT_EQ(bare.err, "");
  EXPECT_EQ(ok("printf '1:3\\n-1 1:-3\\n' | ssvm predict m.h5 -"), "+1\n-1\n");
}

TEST_F(Commands, AModelCarriesAllThatItNeeds) {
  write("t.csv", "size,colour,kind\n1,red,=a\n2,blue,b\n3,blue,c\n1,red,=a\n");
  write("costs.csv", ";=a;b;c\n=a;0;1,5;1\nb;1;0;1\nc;1;1;0\n");
  write("words.txt", "the DT B-NP\ncat NN I-NP\n\nran VBD B-VP\n");
  write("template", "U:%x[0,1]\nB\n");
  ok("ssvm train t.csv -o t.h5 --set loss.name=cost-matrix --set loss.file=costs.csv --set kernel.name=rbf --set "
     "objective.c=100\n"
     "ssvm train words.txt -o w.h5 --set data.template=template --set objective.c=100; rm costs.csv template");
  EXPECT_THAT(lines_of(ok("printf 'colour,size\\nblue,3\\nred,1\\n' | ssvm predict t.h5 - --scores")),
              ElementsAre("prediction,'=a,b,c", testing::StartsWith("c,"), testing::StartsWith("'=a,")));
  EXPECT_EQ(ok("printf 'a DT\\ndog NN\\n' | ssvm predict w.h5 -"), "a DT B-NP\ndog NN I-NP\n");
}

TEST_F(Commands, GraphsNeedTheirEdgesToPredict) {
  ok("cp $SOURCE/tests/cases/{nodes,edges}.txt .; ssvm train nodes.txt -o m.h5 --set data.train_edges=edges.txt");
  EXPECT_THAT(run("ssvm predict m.h5 nodes.txt").err, HasSubstr("--edges"));
  EXPECT_EQ(ok("ssvm predict m.h5 nodes.txt --edges edges.txt"),
            ok("ssvm predict m.h5 nodes.txt --edges edges.txt --oracle enumerate"));
}

TEST_F(Commands, ProgressIsRedrawnOnlyOnATerminal) {
  const std::string line =
      "WAIT_MICROSECONDS=1000 ssvm run e.ini --set objective.c=1 --set evaluation.folds=0 --set oracle.name=slow "
      "--plugin-dir $BUILD/fixtures/working --out ";
  EXPECT_THAT(ok("export BUILD; script -qec '" + line + "a' /dev/null"),
              AllOf(HasSubstr("\x1b[?7l  gap "), HasSubstr("[2/2]")));
  EXPECT_THAT(run(line + "b").err, AllOf(Not(HasSubstr("\x1b")), HasSubstr("[2/2]")));
}

TEST_F(Commands, FormatVersionOneAlwaysOpens) {
  ok("cp -r $SOURCE/tests/store/version-1 old");
  EXPECT_THAT(statuses_in("old"), AllOf(testing::SizeIs(4), testing::Each("converged")));
  EXPECT_THAT(ok("ssvm report old >/dev/null; ls old/figures"), HasSubstr("regions.svg"));
  for (const nlohmann::json& trial : shown("old")) {
    const std::string model = trial["model"];
    EXPECT_EQ(ok("ssvm predict old/" + model + " old/points.csv"), read("old/" + model + ".txt"));
  }
  EXPECT_EQ(ok("ssvm predict old/chain.h5 old/words.txt"), read("old/chain.h5.txt"));
}

TEST_F(Commands, FormatVersionTwoAlwaysOpens) {
  ok("cp $SOURCE/tests/store/version-2/* .");
  for (const std::string data : {"words.txt", "pairs.fasta", "table.csv"})
    EXPECT_EQ(ok("data=" + data + "; ssvm predict $data.h5 $data"), read(data + ".h5.txt"));
  EXPECT_THAT(ok("ssvm predict words.txt.h5 words.txt --probabilities"), HasSubstr(",0.9996439"));
  EXPECT_THAT(ok("ssvm show words.txt.h5 --top-features 1"), HasSubstr("U:"));
}

TEST_F(Commands, FormatVersionThreeAlwaysOpens) {
  ok("cp $SOURCE/tests/store/version-3/* .");
  for (const std::string data : {"table.csv", "tokens.jsonl", "rare.txt"})
    EXPECT_EQ(ok("data=" + data + "; ssvm predict $data.h5 $data"), read(data + ".h5.txt"));
  EXPECT_THAT(ok("ssvm predict table.csv.h5 table.csv --scores"), HasSubstr(",0.84166548"));
  EXPECT_THAT(ok("ssvm predict tokens.jsonl.h5 tokens.jsonl --scores"), HasSubstr(",1.03732292"));
  EXPECT_THAT(ok("ssvm predict rare.txt.h5 rare.txt --probabilities"), HasSubstr(",0.98587904"));
}

TEST_F(Commands, LinearPairsAndCrfsOfVersionsThreeAndFourAlwaysOpen) {
  for (const std::string version : {"3", "4"}) {
    ok("cp $SOURCE/tests/store/version-" + version + "/{points.txt,pairs.h5*,crf.h5*} .");
    EXPECT_EQ(ok("ssvm predict pairs.h5 points.txt"), read("pairs.h5.txt"));
    EXPECT_EQ(ok("ssvm export pairs.h5"), read("pairs.h5.libsvm"));
    EXPECT_THAT(ok("ssvm predict crf.h5 points.txt --probabilities"), HasSubstr(read("crf.h5.txt")));
  }
}

}  // namespace
}  // namespace ssvm::test
