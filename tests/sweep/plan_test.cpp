#include "data/limits.hpp"
#include "fuzz/readers.hpp"
#include "harness/trials.hpp"
#include "report/figure_spec.hpp"
#include "support/files.hpp"

namespace ssvm::test {
namespace {

struct Planning : testing::Test {
  Planning() { scratch.write("a b.txt", "x 1:1 2:1\ny 1:2\nz 2:3\nx 1:0.5\n"); }

  Plan plan(const std::string& text) const { return plan_of(scratch.write("e.ini", text)); }
  Plan with_data(const std::string& text) const { return plan("[data]\ntrain = a b.txt\n" + text); }
  std::vector<std::string> trials_of(const std::string& text) const {
    const Plan made = with_data(text);
    std::vector<std::string> trials;
    trials.reserve(made.trials.size());
    for (std::size_t i = 0; i < made.trials.size(); ++i) trials.push_back(made.describe(i));
    return trials;
  }
  std::string guess(const std::string& name, const std::string& text) const {
    return plan_for({"data.train=" + scratch.write(name, text)}).trials[0].settings.text("features.name");
  }

  Scratch scratch;
};

TEST_F(Planning, FilesAsPeopleSaveThemMakeTheSameTrials) {
  const auto clean = with_data("[objective]\nc = 0.5, 2\nrescaling = slack\n").sweep.ids;
  for (const char* text :
       {"\xEF\xBB\xBF[data]\r\ntrain = a b.txt\r\n[objective]\r\nc = 0.5, 2\r\nrescaling = slack",
        "; note\n[Data]  # where\n  TRAIN=\"a b.txt\" ; quoted\n[ OBJECTIVE ]\nC\t=\t5e-1 ,'2.0', # two\nRescaling = "
        "SLACK\n",
        "[objective]\nc = .5,+2\n[data]\ntrain = ./a b.txt\n[objective]\nrescaling = slack\n[solver]\n"}) {
    EXPECT_EQ(plan(text).sweep.ids, clean) << text;
  }
}

TEST_F(Planning, AVariantTakesTheKeysThatItLacksFromTheOneItIsLike) {
  const std::string first = "[variant a]\nobjective.c = 1, 2\nobjective.risk = mean\n";
  EXPECT_EQ(with_data(first + "[variant b]\nobjective.c = 3\nLike = a\n").sweep.ids,
            with_data(first + "[variant b]\nobjective.c = 3\nobjective.risk = mean\n").sweep.ids);
  EXPECT_THAT(refusal([&] { with_data("[variant b]\nlike = a\n" + first); }),
              HasSubstr("e.ini:4: no variant above is called 'a'"));
}

TEST_F(Planning, AVariantThatLacksAFileIsSkippedOnlyIfThatIsAsked) {
  const std::string lacking =
      "[variant far]\ndata.test = none.txt\n[variant far too]\nlike = far\n"
      "[variant unset]\nloss.name = tree\nloss.tree = ${SSVM_NO_SUCH_VARIABLE}/tree.txt\n";
  const Plan made = with_data("if_missing = skip\n[variant near]\n" + lacking);
  EXPECT_THAT(made.sweep.variants, ElementsAre("near"));
  EXPECT_THAT(texts_of(made.notes),
              ElementsAre(AllOf(HasSubstr("e.ini:6"), HasSubstr("none.txt; skipping 'far', 'far too'")),
                          HasSubstr("SSVM_NO_SUCH_VARIABLE is not set; skipping 'unset'"), HasSubstr("multiclass")));
  EXPECT_THAT(refusal([&] { with_data("if_missing = skip\n" + lacking); }), HasSubstr("no variant has all its files"));
  EXPECT_THAT(refusal([&] { with_data("[variant near]\n" + lacking); }), HasSubstr("there is no file"));
}

TEST_F(Planning, SkippingAVariantHidesNoMistakeInIt) {
  const auto refusal_of = [&](const std::string& line) {
    return refusal([&] { with_data("if_missing = skip\n[variant near]\n[variant far]\n" + line); });
  };
  EXPECT_THAT(refusal_of("data.test = none.txt\nobjective.cc = 1\n"), HasSubstr("e.ini:7: unknown key"));
  EXPECT_THAT(refusal_of("data.test = ${SSVM_NO_SUCH_VARIABLE}\nobjective.c = x\n"), HasSubstr("e.ini:7: objective.c"));
  EXPECT_THAT(refusal_of("data.test = ${HOME/test.txt\n"), HasSubstr("e.ini:6: ${ is never closed"));
  std::filesystem::create_symlink("loop", scratch / "loop");
  EXPECT_THAT(refusal_of("data.test = loop\n"), HasSubstr("loop: Too many levels of symbolic links"));
}

TEST_F(Planning, AFigureLosesTheVariantsThatAreSkipped) {
  const Plan made = with_data(
      "if_missing = skip\n[variant near]\n[variant far]\ndata.test = none.txt\n"
      "[figure both]\nkind = points\nvariants = near, far\n[figure far]\nkind = points\nvariants = far\n");
  const std::vector<FigureSpec> figures = figure_specs(Experiment::read(scratch / "e.ini"), made);
  ASSERT_EQ(figures.size(), 1);
  EXPECT_THAT(figures[0].variants, ElementsAre("near"));
}

TEST_F(Planning, AnUnusedKeyIsMentionedOnceHoweverManyInheritIt) {
  const Plan made = with_data("[variant a]\nkernel.gamma = 1\n[variant b]\nlike = a\nobjective.c = 2\n");
  EXPECT_THAT(texts_of(made.notes), testing::Contains(HasSubstr("no trial uses kernel.gamma")).Times(1));
}

TEST_F(Planning, TheLocaleDoesNotMatter) {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Commas));
  const Plan made = with_data("[objective]\nc = 0.5\n");
  std::locale::global(before);
  EXPECT_EQ(made.trials[0].options.cost(), 0.5);
}

TEST_F(Planning, AnOptionMultipliesOnlyTheChoicesThatTakeIt) {
  EXPECT_THAT(trials_of("[kernel]\nname = linear, rbf\ngamma = 1, 2\n"),
              ElementsAre("kernel=linear", "kernel=rbf gamma=1", "kernel=rbf gamma=2"));
  EXPECT_THAT(trials_of("[learner]\nname = perceptron, svm\n[objective]\nc = 1, 2\n"),
              ElementsAre("learner=perceptron", "learner=svm c=1", "learner=svm c=2"));
  EXPECT_THAT(texts_of(with_data("[kernel]\ngamma = 1\n").notes),
              testing::Contains(HasSubstr("e.ini:4: no trial uses kernel.gamma")));
}

TEST_F(Planning, VariantsEachSetAFewKeys) {
  EXPECT_THAT(trials_of("[objective]\nc = 1, 2\n[variant plain]\n[variant Fixed C]\nobjective.c = 3\n"),
              ElementsAre("variant=plain c=1", "variant=plain c=2", "variant=Fixed C c=3"));
}

TEST_F(Planning, MistakesAreRefusedWithFileLineAndCause) {
  for (const auto& [text, cause] : std::map<std::string, std::string>{
           {"[objective]\nrescalling = slack", "did you mean objective.rescaling"},
           {"[solver]\nc = 1", "did you mean objective.c"},
           {"[loss]\nepsilom = 1", "did you mean loss.epsilon"},
           {"[objective]\nc = 1x", "must be a number"},
           {"[objective]\nc = 1, 0", "must be above 0"},
           {"[objective]\nc =", "the value is missing"},
           {"[objective]\nrisk = avg", "one of: sum, mean"},
           {"[objective]\nc 1", "key = value"},
           {"\ntrain = b.txt", "already set at"},
           {"\ntest = b.txt", "there is no file"},
           {"\ntest = ${SSVM_UNSET}/b.txt", "SSVM_UNSET is not set"},
           {"[evaluation]\nfolds = 5", "the 4 examples"},
           {"[evaluation]\nselect = uas", "one of: loss, error"},
           {"[oracle]\nname = viterby", "no oracle plugin 'viterby'"},
           {"[oracle]\nname = viterbi", "oracles that can: enumerate"},
           {"[loss]\nname = f1", "losses that fit: cost-matrix, hamming"},
           {"[loss]\nname = cost-matrix", "needs loss.file"},
           {"[features]\nname = binary", "3 classes"},
           {"[objective]\nintercept = free", "binary or regression"},
           {"[solver]\nname = smo", "free intercept"},
           {"[objective]\npenalty = squared\n[solver]\nname = one-slack", "needs the solver n-slack"},
           {"[kernel]\nname = rbf\n[features]\nname = tutorial", "no input rows"}}) {
    EXPECT_THAT(refusal([&, &lines = text] { with_data(lines); }), AllOf(HasSubstr("e.ini:4:"), HasSubstr(cause)))
        << text;
  }
}

TEST_F(Planning, FiguresAreCheckedBeforeTraining) {
  const auto refusal_of = [&](const std::string& figure) {
    const std::string file = scratch.write("e.ini", "[data]\ntrain = a b.txt\n" + figure);
    return refusal([&] { figure_specs(Experiment::read(file), plan_of(file)); });
  };
  EXPECT_THAT(refusal_of("[figure ../f]\nkind = points\n"), HasSubstr("e.ini:3: a figure's name"));
  EXPECT_THAT(refusal_of("[figure f]\nkind = points\ntitel = x\n"),
              HasSubstr("e.ini:5: unknown key 'titel'; did you mean title"));
  EXPECT_THAT(refusal_of("[figure f]\nkind = decision-values\n"), HasSubstr("two classes"));
  EXPECT_THAT(refusal_of("[figure f]\nkind = points\nvariants = v\n"), HasSubstr("no [variant v]"));
}

TEST_F(Planning, AutoTakesTheStructureThatTheFileShows) {
  EXPECT_EQ(guess("d", "+1 1:1\n1.0 1:2\n-1 1:3\n"), "binary");
  EXPECT_EQ(guess("d", "1 1:1\n2 1:2\n3 1:3\n"), "multiclass");
  EXPECT_EQ(guess("d", "1 1:1\n2.5 1:2\n3 1:3\n"), "regression");
  EXPECT_EQ(guess("d", "1,2 1:1\n2 1:2\n"), "multilabel");
  EXPECT_EQ(guess("d", "1 qid:1 1:1\n2 qid:1 1:2\n"), "chain");
  EXPECT_THAT(refusal([&] { guess("d", "1 qid:1 1:1 #docid = 7\n0 qid:1 1:2\n"); }), HasSubstr("ranking, or to chain"));
  EXPECT_THAT(refusal([&] { guess("d.csv", "kind,size,year\na,1,2007\nb,2,2008\n"); }),
              AllOf(HasSubstr("data.label"), HasSubstr("'kind'")));
  std::string counts = "x,rings\n";
  for (int rings = 1; rings <= 11; ++rings) counts += fmt::format("0.5,{}\n", rings);
  EXPECT_THAT(refusal([&] { guess("d.csv", counts); }), HasSubstr("regression or to multiclass"));
  EXPECT_THAT(refusal([&] { guess("d", "\n1 1:1\n+1 1:2\n"); }), AllOf(HasSubstr("d:2:"), HasSubstr("only one class")));
}

TEST_F(Planning, BadClassWeightsAreRefusedWithTheirLine) {
  for (const auto& [value, cause] :
       std::map<std::string, std::string>{{"x:-1", "from 0 up"},
                                          {"x:inf", "from 0 up"},
                                          {"even", "none, balanced or"},
                                          {"xx:2", "did you mean 'x'"},
                                          {"\"x:0, y:0, z:0\"", "every example the weight 0"}}) {
    EXPECT_THAT(refusal([&] { with_data("[objective]\nclass_weight = " + value); }),
                AllOf(HasSubstr("e.ini:4:"), HasSubstr("objective.class_weight"), HasSubstr(cause)));
  }
}

TEST_F(Planning, CodesStayApartAndMergedNumbersAreNamed) {
  const Plan codes = plan_for({"data.train=" + answers_file("codes.csv"), "features.name=multiclass"});
  EXPECT_THAT(codes.trials[0].task->features().fitted().labels, ElementsAre("007", "1.1", "1.10", "7", "A"));
  for (const char* text : {"+1 1:1\n-1 1:2\n1.0 1:3\n", "+1,2 1:1\n2 1:2\n2,1.0 1:3\n"}) {
    EXPECT_THAT(texts_of(plan_for({"data.train=" + scratch.write("d", text)}).notes),
                testing::Contains(HasSubstr("d:3: all labels are numbers, so '1.0' is read as '+1'")));
  }
}

TEST_F(Planning, TheNodesOfATaxonomyAreCodes) {
  const Plan made = plan_for({"data.train=" + scratch.write("d", "+5 1:1\n6 1:2\n"), "features.name=taxonomy",
                              "features.tree=" + scratch.write("tree", "1 1.1\n1 1.10\n1.1 5\n1.10 6\n")});
  const Instance& features = made.trials[0].task->features();
  EXPECT_EQ(features.layout().input.columns, 5);
  // The weights of a model with no fitted state have one block for 1.1 and 1.10.
  EXPECT_EQ(Instance(features.plugin(), features.record(), {{"+5", "6"}, ""}).layout().input.columns, 4);
}

TEST_F(Planning, AnIdFollowsContentAndSettingsAlone) {
  const auto id = [&](const std::string& text) { return plan(text).sweep.ids.at(0); };
  const std::string costs = "[data]\ntrain = a b.txt\n[loss]\nname = cost-matrix\nfile = costs\n";
  scratch.write("costs", ",x,y,z\nx,0,1,1\ny,1,0,1\nz,1,1,0\n");
  const std::string first = id(costs);
  scratch.write("copy", scratch.read("costs"));
  EXPECT_EQ(id("[experiment]\nname = other\n[data]\ntrain = a b.txt\n[loss]\nname = cost-matrix\nfile = copy\n[figure "
               "f]\nkind = points\n"),
            first);
  EXPECT_NE(id(costs + "[experiment]\nseed = 1\n"), first);
  scratch.write("costs", ",x,y,z\nx,0,1,2\ny,1,0,1\nz,1,1,0\n");
  const std::string second = id(costs);
  EXPECT_NE(second, first);
  scratch.write("a b.txt", scratch.read("a b.txt") + "y 1:7\n");
  EXPECT_NE(id(costs), second);
}

TEST_F(Planning, UnseenFeaturesAndLabelsAreReportedOnce) {
  scratch.write("test", "x 1:1 2:1 9:1e9\nw 1:1\nw 1:2 9:1\n");
  const Plan made = with_data("test = test\n[objective]\nc = 100, 1000\n");
  EXPECT_THAT(texts_of(made.notes), testing::Contains(HasSubstr("1 feature not seen")).Times(1));
  EXPECT_THAT(
      texts_of(made.notes),
      testing::Contains(HasSubstr("test:2: the label 'w' was not seen in training, and counts as an error (2 times"))
          .Times(1));
  EXPECT_DOUBLE_EQ(run_trial(made.trials[1]).record.metric("test", "error"), 2.0 / 3);
}

TEST_F(Planning, AFoldThatLacksAClassStillTrains) {
  for (const Trial& trial : with_data("[evaluation]\nfolds = 4\n[learner]\nname = svm, perceptron, mean-distance, "
                                      "prototypes, nearest-neighbours\n")
                                .trials) {
    const TrialResult result = run_trial(trial);
    EXPECT_EQ(result.record.summary.reason, "");
    EXPECT_THAT(result.held_out.at("cv").truth, ElementsAre("x", "y", "z", "x"));
    EXPECT_GE(result.record.metric("cv", "error"), 0.5);  // y and z are never there to learn from
  }
  scratch.write("a b.txt", "x 1:1\ny 1:2\nx 1:0\n");
  EXPECT_EQ(run_trial(with_data("[evaluation]\nfolds = 3\n[kernel]\nname = rbf\n").trials[0]).record.summary.reason,
            "");
}

TEST_F(Planning, LimitsAreRefusedBeforeMemoryIsSpent) {
  std::string list = "1";
  for (int value = 2; value <= 400; ++value) list += fmt::format(",{}", value);
  EXPECT_THAT(refusal([&] { with_data("[objective]\nc = " + list + "\n[experiment]\nseed = " + list); }),
              HasSubstr("e.ini:6: with this list the sweep passes the limit"));
  const auto own_class_each = [&](std::size_t count) {
    std::string text;
    for (std::size_t line = 0; line < count; ++line) text += fmt::format("c{0} {0}:1\n", line);
    return refusal([&] { guess("d", text); });
  };
  EXPECT_THAT(own_class_each(40000), HasSubstr("1.6e+09 weights, and the limit is"));
  EXPECT_THAT(own_class_each(limits::labels + 1), HasSubstr("100001 labels, and the limit is"));
}

// A seed that is refused would lead the fuzzer no further than the refusal.
TEST(Fuzzing, EachSeedIsAccepted) {
  std::size_t seeds = 0;
  for (const fs::path& file : fs::directory_iterator(source_path("tests/fuzz/seeds"))) {
    EXPECT_NO_THROW(parse_for_fuzzing(read_bytes(file))) << file;
    ++seeds;
  }
  EXPECT_GT(seeds, 0);
  EXPECT_THROW(parse_for_fuzzing("s1 1:x"), InputError);
}

}  // namespace
}  // namespace ssvm::test
