// Files of other tools, and awkward ones, from their bytes to a planned trial. The inputs are in tests/files.
#include "sweep/files.hpp"

#include "support/random.hpp"

namespace ssvm::test {
namespace {

using testing::Contains;

TEST_F(Files, EachSchemeOfTagsHasItsChunkF1) {
  // The second word of each test file is tagged as outside, which cuts the first of two chunks short.
  for (const auto& [name, test] :
       std::map<std::string, std::string>{{"bare-bio.conll", "the B\ndog O\nran O\n\na B\ncat I\n"},
                                          {"bilou.conll", "Ann U-PER\nRoe O\nran O\n\nBo U-PER\nsat O\n"},
                                          {"bmes.conll", "Ann S-PER\nde O\nRoe O\nran O\n\nBo S-PER\nsat O\n"}}) {
    const Plan made = plan(name, {"objective.c=100", "data.test=" + scratch.write("test", test)});
    const TrialRecord record = run_trial(made.trials[0]).record;
    EXPECT_EQ(record.metric("train", "chunk_f1"), 1) << name;
    EXPECT_EQ(record.metric("test", "chunk_f1"), 0.5) << name;
  }
}

TEST_F(Files, ATagThatPreventsChunkF1IsNamed) {
  EXPECT_THAT(texts_of(plan_on("a B-PER\nb O\n\nc MISC\nd O\n").notes),
              Contains(AllOf(HasSubstr("d:4:"), HasSubstr("'MISC'"))));
  EXPECT_THAT(texts_of(plan_on("a DT\nb NN\n\nc VB\nd DT\n").notes), Not(Contains(HasSubstr("chunk_f1"))));
}

TEST_F(Files, ATemplateWithNoBLineLearnsNoTransitions) {
  const auto error_with = [](const std::vector<std::string>& sets) {
    return run_trial(plan("alternate.conll", sets).trials[0]).record.metric("train", "error");
  };
  const std::string no_pairs = "data.template=" + path_of("no-pairs.template");
  EXPECT_EQ(error_with({no_pairs}), 0.5);
  EXPECT_EQ(error_with({"objective.c=100"}), 0);
  const TrialResult with_pairs =
      run_trial(plan("alternate.conll", {no_pairs, "features.transitions=constant"}).trials[0]);
  EXPECT_GT(model_of(with_pairs).weights.constant(0, 1), 0);
}

TEST_F(Files, TheSvmlightFamilyIsRead) {
  EXPECT_THAT(labels_of(plan("label-space.txt")), ElementsAre("a", "b", "c"));
  EXPECT_EQ(features_of(plan("xc-header.txt")), "multilabel");
  EXPECT_EQ(data_of(plan("xc-header.txt")).size(), 3);
  // ½w² + (2 + 1)·C·(1 − w) is least at w = 3C.
  const Plan costs = plan("costs.txt", {"objective.c=0.1", "objective.intercept=none", "solver.tolerance=1e-9"});
  EXPECT_NEAR(run_trial(costs.trials[0]).record.summary.primal, 0.255, 1e-8);
}

TEST_F(Files, ColumnFilesKeepTheirTokensAndNothingElse) {
  for (const auto& [name, tokens] : std::map<std::string, std::size_t>{
           {"id-comment.conll", 4}, {"docstart.conll", 4}, {"blank-token.conll", 4}, {"spaced-token.conll", 3}}) {
    const Plan made = plan(name);
    EXPECT_EQ(data_of(made).size(), 2) << name;
    EXPECT_EQ(data_of(made).lines(), tokens) << name;
    EXPECT_EQ(labels_of(made).size(), 2) << name;
  }
}

TEST_F(Files, TablesLoseAndRetypeNothing) {
  EXPECT_EQ(data_of(plan("stray-quote.csv")).size(), 12);
  EXPECT_THAT(texts_of(plan("nan-cell.csv").notes), Contains(HasSubstr("2 missing cells")));
  EXPECT_THAT(texts_of(plan("shares.csv").notes), Contains(HasSubstr("one-hot: 'share' (2 values)")));
  EXPECT_THAT(refused("mixed-column.csv"), AllOf(HasSubstr(":5: 'PC 17'"), HasSubstr("data.categorical")));
  EXPECT_THAT(labels_of(plan("last-letter.csv", {"data.encoding=cp1258"})), ElementsAre("no", "yes"));
  EXPECT_THAT(refused("text-last.csv"), AllOf(HasSubstr("free text"), HasSubstr("data.label")));
  EXPECT_THAT(labels_of(plan("text-last.csv", {"data.label=type"})), ElementsAre("ham", "spam"));
}

TEST_F(Files, ThousandsAreReadOnlyOnceTheMarkIsNamed) {
  for (const auto& [name, mark] :
       std::map<std::string, std::string>{{"thousands.tsv", "point"}, {"thousands-eu.csv", "comma"}}) {
    EXPECT_THAT(refused(name), AllOf(HasSubstr(":4:"), HasSubstr("thousands"), HasSubstr("data.decimal")));
    EXPECT_EQ(data_of(plan(name, {"data.decimal=" + mark})).rows[2].value[0], 1200);
  }
}

TEST_F(Files, ARowWithNoTagsHasTheEmptySet) {
  EXPECT_EQ(features_of(plan("tags.csv")), "multilabel");
  EXPECT_EQ(data_of(plan("tags.csv")).size(), 5);
  EXPECT_EQ(data_of(plan("tags.csv", {"features.name=multiclass"})).size(), 3);
  EXPECT_EQ(data_of(plan_on("f,tags\n1,x\n2,\n3,y\n", {"features.name=multilabel"})).size(), 3);
  EXPECT_EQ(features_of(plan_on("f,y\n1,\"Roe, A\"\n2,\"Li, B\"\n")), "binary");
}

TEST_F(Files, AColumnThatCountsTheRowsIsLeftOut) {
  const Plan made = plan("row-number.csv");
  EXPECT_EQ(data_of(made).rows.width(), 1);
  EXPECT_THAT(texts_of(made.notes), Contains(HasSubstr("'id' only counts the rows")));
  EXPECT_EQ(data_of(plan("row-number.csv", {"data.keep=id"})).rows.width(), 2);
}

TEST_F(Files, OneHotColumnsStayAsTheyAre) {
  const Plan made = plan_on("x,code,y\n1,p,a\n3,q,b\n1,r,a\n3,s,b\n");
  const Rows& rows = made.trials[0].task->train().inputs().input.rows;
  EXPECT_THAT(rows.values(), ElementsAre(-1, 1, 1, 1, -1, 1, 1, 1));
}

TEST_F(Files, TheirContentShowsTheirFormat) {
  EXPECT_THAT(data_of(plan("quote-token.tsv")).example_start, ElementsAre(0, 6, 8));
  EXPECT_THAT(labels_of(plan("crfsuite-fixed.txt")), ElementsAre("B-NP", "B-VP", "I-NP"));
  EXPECT_THAT(labels_of(plan("crfsuite-ragged.txt")), ElementsAre("B-NP", "I-NP"));
  EXPECT_EQ(features_of(plan("conll-x.conll")), "dependency");
  EXPECT_THAT(refused("comments.iob2"), HasSubstr("data.label = 3"));
  EXPECT_THAT(labels_of(plan("comments.iob2", {"data.label=3"})), ElementsAre("B-PER", "O"));
  EXPECT_EQ(data_of(plan("table.arff")).size(), 2);
  EXPECT_EQ(data_of(plan("spaces.data")).rows.width(), 2);
  for (const char* format : {"auto", "svmlight", "conll", "csv", "crfsuite"}) {
    EXPECT_THAT(refused("labels-only.txt", {std::string("data.format=") + format}), HasSubstr("there are no features"));
  }
}

TEST_F(Files, GradesAreNotTakenForASequence) {
  EXPECT_THAT(refused("grades.txt"), HasSubstr("ranking, or to chain"));
  EXPECT_THAT(refused("grades-positive.txt", {"features.name=ranking"}), HasSubstr("every grade counts as relevant"));
  EXPECT_THAT(refused("no-qid.txt", {"features.name=ranking"}),
              HasSubstr("the qid that joins a query's lines is missing"));
}

TEST_F(Files, TokensInATableAskForTheirSentences) {
  EXPECT_THAT(refused("ner.csv"), AllOf(HasSubstr("data.example"), HasSubstr("'Sentence #'")));
  const Plan made = plan("ner.csv", {"data.example=\"Sentence #\""});
  EXPECT_EQ(features_of(made), "chain");
  EXPECT_THAT(data_of(made).example_start, ElementsAre(0, 2, 5));
}

TEST_F(Files, ValuesThatOnlyLookAlikeAreNamed) {
  EXPECT_THAT(
      texts_of(plan_on("drink,y\ncaf\u00e9,yes\ncafe\u0301,no\ntea,Yes\ntea,no\n").notes),
      AllOf(Contains(HasSubstr("in the column 'drink'")), Contains(HasSubstr("the labels 'Yes' and 'yes' differ"))));
}

TEST_F(Files, ABLineWithAMacroMakesTransitionsDependOnTheInput) {
  // A label changes at each "flip", which neither a token nor a pair of labels can tell alone.
  const std::string text = "a A\nflip B\nkeep B\nflip A\nkeep A\n\nb B\nkeep B\nflip A\nkeep A\nflip B\n";
  const auto error_with = [&](const std::string& lines) {
    const Plan made = plan_on(text, {"objective.c=100", "data.template=" + scratch.write("t", lines)});
    return run_trial(made.trials[0]).record.metric("train", "error");
  };
  EXPECT_GT(error_with("U:%x[0,0]\nB\n"), 0);
  EXPECT_EQ(error_with("U:%x[0,0]\nB:%x[0,0]\n"), 0);
}

TEST(Regression, OnATableNeedsNoSettingInAnyUnit) {
  const Scratch scratch;
  const auto file_with = [&](double unit, const char* header, const char* row) {
    Random random(2);
    std::string text = header;
    for (int line = 0; line < 80; ++line) {
      const double size = random.normal();
      const double age = random.normal();
      text += fmt::format(fmt::runtime(row), size, age, unit * (9 + 2 * size - age + 0.2 * random.normal()));
    }
    return "data.train=" + scratch.write("data", text);
  };
  const auto r2_with = [&](double unit, const std::string& kernel) {
    return train_with({file_with(unit, "size,age,price\n", "{},{},{}\n"), kernel}).record.metric("train", "r2");
  };
  for (const std::string kernel : {"kernel.name=linear", "kernel.name=rbf"}) {
    EXPECT_GT(r2_with(1, kernel), 0.9);
    for (const double unit : {1e-5, 1e5}) EXPECT_NEAR(r2_with(unit, kernel), r2_with(1, kernel), 0.002);
  }
  const Settings given =
      plan_for({file_with(1e5, "size,age,price\n", "{},{},{}\n"), "objective.c=1"}).trials[0].settings;
  EXPECT_EQ(given.number("objective.c"), 1);
  EXPECT_GT(given.number("loss.epsilon"), 1e4);
  const Settings libsvm = plan_for({file_with(1e5, "", "{2} 1:{0} 2:{1}\n")}).trials[0].settings;
  EXPECT_EQ(libsvm.number("objective.c"), 1);
  EXPECT_EQ(libsvm.number("loss.epsilon"), 0.1);
}

}  // namespace
}  // namespace ssvm::test
