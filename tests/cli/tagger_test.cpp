#include "cli/workspace.hpp"
#include "support/text.hpp"

namespace ssvm::test {
namespace {

struct Tagger : Workspace {
  Tagger() {
    std::string text;
    for (const std::string name : {"Ann", "Bo", "Cy", "Di"})
      text += name + " B-PER\nRoe I-PER\nsaw O\nOslo B-LOC\n\nwe O\nsaw O\n" + name + " B-PER\n\n";
    write("train", text);
  }

  void train(const std::string& sets = {}) const { ok("ssvm train train -o m.h5 " + sets); }
};

TEST_F(Tagger, ScoresAgreeWithTheKBestAndWithGivenLabels) {
  // Three tags can start, and three follow each. I-PER adds one output, and a segment of two can also be a LOC.
  for (const auto& [features, count] : std::map<std::string, std::size_t>{{"chain", 10}, {"segments", 11}}) {
    train("--set features.name=" + features);
    write("raw", "Eve\nsaw\n");
    const nlohmann::json outputs = nlohmann::json::parse(ok("ssvm predict m.h5 raw --top 99"))["outputs"];
    EXPECT_EQ(outputs.size(), count) << features;
    const std::vector<std::string> best = outputs[0]["labels"];
    EXPECT_EQ(ok("ssvm predict m.h5 raw"), "Eve " + best[0] + "\nsaw " + best[1] + "\n");
    const std::vector<std::string> rows = lines_of(ok("ssvm predict m.h5 raw --scores"));
    EXPECT_EQ(rows[0], "prediction,B-LOC,B-PER,I-PER,O");
    EXPECT_EQ(split(rows[1], ',')[3], "-inf");
    const auto inside =
        std::ranges::find_if(outputs, [](const auto& output) { return output["labels"][1] == "I-PER"; });
    EXPECT_NEAR(std::stod(split(rows[2], ',')[3]), (*inside)["score"].get<double>(), 1e-9);
    EXPECT_EQ(ok("printf 'we ?\\nsaw I-PER\\n' | ssvm predict m.h5 - --given"), "we ? B-PER\nsaw I-PER I-PER\n");
    const Outcome unmet = run("printf 'we ?\\nsaw O\\nRoe I-PER\\nx ?\\n' | ssvm predict m.h5 - --given");
    EXPECT_EQ(unmet.status, 2);
    EXPECT_THAT(unmet.err, HasSubstr("standard input:3: no output has the labels"));
  }
}

TEST_F(Tagger, OtherStructuresKeepGivenLabelsToo) {
  write("sets", "a,b 1:1\nb 2:1\nc 3:1\n");
  EXPECT_THAT(ok("ssvm train sets -o m.h5 >&2; echo c 2:1 | ssvm predict m.h5 - --given"), HasSubstr("b,c"));
  write("trees", "1\ta\t_\tN\t_\t_\t2\tx\t_\t_\n2\tb\t_\tV\t_\t_\t0\tx\t_\t_\n");
  ok("ssvm train trees -o m.h5; sed -e '1s/\\t2\\t/\\t0\\t/' -e '2s/\\t0\\t/\\t?\\t/' trees > given");
  EXPECT_THAT(ok("ssvm predict m.h5 given --given --top 5"),
              testing::MatchesRegex(R"(."outputs":.."labels":."0","1".,"score":[^,]*)"));
  EXPECT_THAT(ok("ssvm predict m.h5 trees --scores"), testing::StartsWith("prediction,0,1,2\n"));
  write("pairs", ">a\nACG\n>b\nACG\n");
  EXPECT_EQ(ok("ssvm train pairs -o m.h5 >&2; printf '>a\\n--AC\\n>b\\nACG-\\n' | ssvm predict m.h5 - --given"),
            ">a\n--AC\n>b\nACG-\n");
}

TEST_F(Tagger, ProbabilitiesNeedHeldOutPredictionsAndSumToOne) {
  train();
  EXPECT_THAT(run("ssvm predict m.h5 train --probabilities").err, HasSubstr("evaluation.folds or data.validation"));
  train("--set evaluation.folds=4");
  const std::vector<std::string> cells = split(lines_of(ok("ssvm predict m.h5 train --probabilities")).at(1), ',');
  EXPECT_NEAR(std::stod(cells[1]) + std::stod(cells[2]) + std::stod(cells[3]) + std::stod(cells[4]), 1, 1e-12);
  EXPECT_GT(std::stod(cells[2]), 0.5);
  ok("ssvm run e.ini --out o --set data.train=sequences.txt --set objective.risk=sum");
  EXPECT_THAT(read("o/report.html"), AllOf(HasSubstr("<h2>Reliability"), HasSubstr("the weights of transitions")));
}

TEST_F(Tagger, FeaturesAreShownByName) {
  train();
  EXPECT_THAT(ok("ssvm show m.h5 --top-features 30 --format csv"), HasSubstr("\nB-LOC,U:word[0]=Oslo,"));
  write("table", "size,colour,y\n1,red,a\n2,blue,b\n2,red,a\n1,blue,b\n");
  EXPECT_THAT(lines_of(ok("ssvm train table -o m.h5 >&2; ssvm show m.h5 --top-features 1 --format csv")),
              ElementsAre("label,feature,weight", testing::StartsWith("b,colour=blue,0."),
                          testing::StartsWith("a,colour=red,-0.")));
  EXPECT_THAT(ok("ssvm train $SOURCE/tests/files/crfsuite-fixed.txt -o m.h5 >&2; ssvm show m.h5 --top-features 1"),
              HasSubstr("pos=NN"));
}

TEST_F(Tagger, EachExampleIsAnsweredBeforeTheNextIsSent) {
  write("table", "x,y\n1,a\n2,b\n");
  // The parts are sent one by one, and so many lines are awaited after each.
  for (const auto& [data, parts] : std::map<std::string, std::string>{
           {"train", R"('Bo\nsaw\n\n' 3 'we\n\n' 2 'a b c\n\n' 0)"},
           {"table", R"('y,x\n' 0 'a,1\n' 1 'b,2\n' 1 'a,1\n' 1 'b,x\n' 0)"},
           {"sequences.txt", R"('qid:1 1:1\nqid:1 1:2\n\n' 2 'qid:2 1:1\nqid:3 1:1\n' 1 'x y\n' 0)"}}) {
    const Outcome outcome =
        run("ssvm train " + data +
            " -o m.h5 >&2; mkfifo in out; ssvm predict m.h5 - <in >out & exec 3>in 4<out; rm in out; set -- " + parts +
            "; while [ $# -gt 0 ]; do printf \"$1\" >&3; for n in $(seq $2); do read -t 60 -u 4 line || exit 9; done; "
            "shift 2; done; exec 3>&-; wait $!");
    EXPECT_EQ(outcome.status, 2) << data;
    EXPECT_THAT(outcome.err, HasSubstr(data == "table" ? "standard input:5:" : "standard input:6:")) << data;
  }
}

struct Punctuation : Workspace {
  Punctuation() {
    write("p", "how O\nare O\nyou ?\n\ni O\nam O\nfine .\n\nwho O\nis O\nit ?\n\nwell ,\nhe O\nwas .\n");
  }
};

TEST_F(Punctuation, AQuestionMarkBesideItStopsTrainingUntilItIsExplained) {
  const Outcome stopped = run("ssvm train p -o m.h5");
  EXPECT_EQ(stopped.status, 2);
  EXPECT_THAT(stopped.err, AllOf(HasSubstr("p:3"), HasSubstr("data.unknown")));
  EXPECT_THAT(run("ssvm train p -o m.h5 --set 'data.unknown=?'").err, HasSubstr("read as unknown (2 times"));
  EXPECT_EQ(shown("m.h5")[0]["status"], "local");
  ok("ssvm train p -o m.h5 --set data.unknown=none");
  EXPECT_EQ(shown("m.h5")[0]["status"], "converged");
  EXPECT_THAT(ok("ssvm predict m.h5 p"), HasSubstr("you ? ?\n"));
}

TEST_F(Punctuation, AnotherTextMayStandForTheUnknownLabel) {
  ok("sed 's/am O/am _/' p > q; sed 's/ ?/ Q/' q > r; sed 's/ _/ ?/' r > s");
  ok("ssvm train s -o usual.h5 --set 'data.unknown=?'; ssvm train r -o other.h5 --set data.unknown=_");
  EXPECT_EQ(shown("other.h5")[0]["primal"], shown("usual.h5")[0]["primal"]);
  EXPECT_THAT(run("ssvm train q -o m.h5 --set data.unknown=_").err, HasSubstr("'_' is read as unknown (1 time"));
  EXPECT_THAT(ok("ssvm predict m.h5 q --scores"), testing::StartsWith("prediction,\",\",.,?,O\n"));
  write("given", "i ?\nam _\n");
  EXPECT_THAT(ok("ssvm predict m.h5 given --given"), AllOf(HasSubstr("i ? ?\n"), Not(HasSubstr("_ _"))));
}

TEST_F(Tagger, AnAnswerThatWouldTakeVeryLongIsRefusedWithItsLine) {
  ok("printf 'Eve\\n\\n' > long; yes saw | head -10000 >> long; head -32 long > short");
  const auto expect_refused = [&](const std::string& question) {
    const Outcome outcome = run("ssvm predict m.h5 " + question);
    EXPECT_EQ(outcome.status, 2) << question;
    EXPECT_THAT(outcome.err, AllOf(HasSubstr(":3: this example's answer"), HasSubstr("--unlimited")));
  };
  train("--set features.name=segments");
  expect_refused("long --top 5");
  expect_refused("long --scores");
  train("--set features.hidden=2");
  expect_refused("long --top 5");
  train();
  expect_refused("short --top 1000000");
  EXPECT_EQ(lines_of(ok("ssvm predict m.h5 long --top 5")).size(), 2);
  EXPECT_EQ(ok("head -4 long | ssvm predict m.h5 - --top 1000000"), ok("head -4 long | ssvm predict m.h5 - --top 99"));
}

TEST_F(Tagger, ALongFileIsPredictedInPartsWithTheSameAnswers) {
  train();
  write("short", "Eve B-PER\nsaw O\nOslo B-PER\n\nwe O\n\n");
  ok("for i in $(seq 100); do cat short; done > medium; for i in $(seq 80); do cat medium; done > long");
  const Outcome few = run("ssvm predict m.h5 short");
  const Outcome many = run("ssvm predict m.h5 long");
  std::string repeated;
  for (int copy = 0; copy < 8000; ++copy) repeated += few.out;
  EXPECT_TRUE(many.out == repeated);
  EXPECT_THAT(many.err, HasSubstr("16000 examples" + few.err.substr(few.err.rfind(':'))));
  EXPECT_THAT(run("printf 'a b c d\\n' >> long; ssvm predict m.h5 long").err, HasSubstr("long:48001:"));
}

TEST(Parser, WritesRelationsBackAndIgnoresTheirSubtypesInLas) {
  const auto sentence = [](const std::string& first, const std::string& last) {
    return "1\tshe\t_\tPRON\t_\t_\t" + first + "\t_\t_\n2\tsaw\t_\tVERB\t_\t_\t0\troot\t_\t_\n" +
           "3\tus\t_\tNOUN\t_\t_\t" + last + "\t_\t_\n\n";
  };
  const Scratch scratch;
  const std::string truth = sentence("2\tnsubj:pass", "2\tobj");
  scratch.write("train", truth);
  scratch.write("test", sentence("2\tnsubj", "2\tiobj"));
  scratch.write("given", sentence("3\t_", "2\tnsubj:pass"));
  scratch.ok("ssvm train train -o m.h5 --set features.labelled=true");
  const Outcome outcome = scratch.run("ssvm predict m.h5 test");
  EXPECT_EQ(outcome.out, truth);
  EXPECT_THAT(outcome.err, AllOf(testing::ContainsRegex("las[ =]+0.666"), testing::ContainsRegex("uas[ =]+1")));
  EXPECT_THAT(scratch.ok("ssvm predict m.h5 given --given"),
              AllOf(HasSubstr("PRON\t_\t_\t3\t"), HasSubstr("NOUN\t_\t_\t2\tnsubj:pass")));
}

}  // namespace
}  // namespace ssvm::test
