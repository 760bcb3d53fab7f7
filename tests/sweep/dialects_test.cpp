// The dialects in which other tools write the formats that ssvm reads. The inputs are in tests/files.
#include "sweep/files.hpp"

namespace ssvm::test {
namespace {

using testing::Contains;

TEST_F(Files, ACommentMayFollowALineOfATemplate) {
  const auto ids_with = [](const std::string& path) {
    return data_of(plan("tokens.txt", {"data.template=" + path})).rows.ids();
  };
  const auto plain = ids_with(scratch.write("t", "u:%x[0,1]\nb\n"));
  EXPECT_EQ(ids_with(path_of("wapiti-comment.template")), plain);
  EXPECT_EQ(ids_with(path_of("wapiti-comment-percent.template")), plain);
  EXPECT_EQ(ids_with(scratch.write("t", "u:#%x[0,1]/%t[0,0,\"a #\"]\t# both\n")).size(), 2);
}

TEST_F(Files, CrfsuitesWeightIsNoToken) {
  const Plan made = plan("crfsuite-weight.txt");
  EXPECT_THAT(labels_of(made), ElementsAre("D", "N", "V"));
  EXPECT_THAT(data_of(made).weights, ElementsAre(5, 1, 0.5, 2));
  EXPECT_THAT(data_of(plan_on("A\tw=a\n\n@weight:3\nB\tw=b\n\nA\tw=c\n")).weights, ElementsAre(1, 3, 1));
  EXPECT_THAT(refusal([&] { plan_on("A\tw=a\n\n@weight:x\nB\tw=b\n"); }), HasSubstr("d:3: the weight 'x'"));
}

TEST_F(Files, CorpusSearchsIdsAndTracesAreNoWords) {
  const Plan made = plan("corpussearch.psd");
  EXPECT_EQ(data_of(made).lines(), 8);
  EXPECT_EQ(primal_of(made), primal_of(plan("corpussearch-twin.ptb")));
  EXPECT_EQ(data_of(plan_on("(ROOT (X (SYM *) (CD 0)))\n")).lines(), 2);
  EXPECT_THAT(refused("wrapped-words.bracket"), AllOf(HasSubstr(":1:"), HasSubstr("convert the file to Penn")));
}

TEST_F(Files, DotsAreGapsAndCaseDoesNotCountAmongResidues) {
  const TrialRecord twin = trained(plan("dots-twin.fasta", {"data.test=" + path_of("lower-test.fasta")}));
  EXPECT_EQ(primal_of(plan("dots.a2m")), twin.summary.primal);
  EXPECT_EQ(twin.metric("test", "pair_recall"), twin.metric("train", "pair_recall"));
  EXPECT_THAT(labels_of(plan("dots.a2m", {"data.alphabet=literal"})), AllOf(Contains("."), Contains("s")));
}

TEST_F(Files, ChunkTagsHaveSeveralSpellings) {
  const std::string source = path_of("other-spelling.conll");
  const auto respelt = [&](const char* edit) { return scratch.ok(fmt::format("sed -E '{}' {}", edit, source)); };
  for (const std::string features : {"features.name=chain", "features.name=segments"}) {
    const double usual = primal_of(plan_on(respelt("s/_/-/"), {features, "solver.tolerance=1e-9"}));
    for (const char* edit : {"", R"(s/([BI])_(.*)/\2-\1/)", "s/_/-/; s/ O$/ 0/"}) {
      const TrialRecord record = trained(plan_on(respelt(edit), {features, "solver.tolerance=1e-9"}));
      EXPECT_NEAR(record.summary.primal, usual, 1e-7) << edit;
      EXPECT_EQ(record.metric("train", "chunk_f1"), 1) << edit;
      EXPECT_EQ(record.metric("train", "error"), 0) << edit;
    }
  }
  EXPECT_EQ(features_of(plan("zero-outside.conll")), "chain");
  EXPECT_FALSE(trained(plan_on("a size-S\nb size-M\n\nc size-L\n")).metrics["train"].contains("chunk_f1"));
}

TEST_F(Files, AFormatThatIsNotReadIsNamedWithWhatToConvertItTo) {
  for (const auto& [name, format, wanted] :
       {std::array{"pair.sto", "Stockholm", "FASTA"}, std::array{"pair.aln", "Clustal", "FASTA"},
        std::array{"conll2009.txt", "CoNLL-2009", "CoNLL-U"}, std::array{"malt.tab", "Malt-TAB", "CoNLL-U"}}) {
    EXPECT_THAT(refused(name), AllOf(HasSubstr(format), HasSubstr(wanted)));
  }
  EXPECT_THAT(labels_of(plan("malt.tab", {"data.label=2"})), Contains("VBP"));
  EXPECT_EQ(features_of(plan_on("a 0 X\nb 1 Y\nc 2 X\n\nd 0 Y\ne 1 X\n")), "chain");
}

TEST_F(Files, AFileThatMayHoldAnotherTaskNamesBoth) {
  EXPECT_THAT(refused("crfsuite-plain.txt"), HasSubstr("crfsuite or conll"));
  EXPECT_THAT(labels_of(plan("crfsuite-plain.txt", {"data.format=crfsuite"})), ElementsAre("N", "V"));
  EXPECT_THAT(refused("fractional-grades.txt"), HasSubstr("ranking, or to regression"));
}

TEST_F(Files, SentencesWithSeveralRootsAreLeftOutAndCounted) {
  const std::string mixed = scratch.ok("cat " + path_of("two-roots.conll") + " " + path_of("conll-x.conll"));
  const Plan made = plan_on(mixed);
  EXPECT_THAT(texts_of(made.notes), Contains(HasSubstr("d:1: 2 sentences with several roots left out")));
  EXPECT_EQ(primal_of(made), primal_of(plan("conll-x.conll")));
  const Outcome parsed = scratch.run("ssvm train d -o m.h5 >/dev/null && ssvm predict m.h5 d");
  EXPECT_EQ(parsed.status, 0);
  EXPECT_THAT(parsed.out, HasSubstr("cats"));
}

TEST_F(Files, DatesAreNumbers) {
  constexpr double day = 86'400'000;
  const Plan made = plan("date-train.arff", {"data.test=" + path_of("date-test.arff")});
  EXPECT_THAT(data_of(made).rows.values().first(2), ElementsAre(18262 * day, (18262 + 31) * day));
  EXPECT_EQ(trained(made).metric("test", "error"), 0);
  const std::string spellings =
      "t,y\n1970-01-02,a\n1970-01-02T06:00:00,b\n1970-01-02 06:00:00+06:00,a\n1970-01-01 00:00:01.5,b\n";
  EXPECT_THAT(data_of(plan_on(spellings)).rows.values(), ElementsAre(day, 1.25 * day, day, 1500));
  const std::string header = "@relation r\n@attribute d date \"dd/MM/yy\"\n@attribute c {a,b}\n@data\n01/02/20,a\n";
  EXPECT_THAT(refusal([&] { plan_on(header + "01/13/20,b\n"); }), HasSubstr("d:6: '01/13/20' is no date"));
}

TEST_F(Files, AQuotedQuestionMarkIsAValueInArff) {
  const Plan made = plan("quoted-question.arff");
  EXPECT_THAT(labels_of(made), ElementsAre("?", "x"));
  EXPECT_EQ(data_of(made).size(), 4);
}

TEST_F(Files, ACodeIsTheSameHoweverItsNumberIsWritten) {
  const std::string test = "data.test=" + scratch.write("test", "code,on,y\n1.0,TRUE,a\n2.0,FALSE,b\n");
  const Plan made = plan_on("code,on,y\n1,true,a\n2,false,b\n", {"data.categorical=code", test});
  EXPECT_EQ(made.trials[0].corpus->splits.at("test")->rows.ids(), data_of(made).rows.ids());
}

TEST_F(Files, DeclaredValuesThatSpellOneNumberStayApart) {
  EXPECT_THAT(labels_of(plan("nominal-lookalikes.arff")), ElementsAre("1.1", "1.10", "2"));
  const std::string path = path_of("nominal-lookalikes.arff");
  scratch.ok("ssvm train " + path + " -o m.h5 --set objective.c=1000");
  EXPECT_EQ(scratch.ok("ssvm predict m.h5 " + path), "1.1\n1.10\n2\n2\n");
}

TEST_F(Files, SeveralLabelColumnsAreASet) {
  const double twin = primal_of(plan("sets-twin.csv"));
  EXPECT_EQ(primal_of(plan("meka.arff")), twin);
  EXPECT_THAT(refused("mulan.arff"), HasSubstr("data.labels"));
  for (const std::string& labels : {path_of("mulan.xml"), std::string("-3"), std::string("\"food, sport, travel\"")})
    EXPECT_EQ(primal_of(plan("mulan.arff", {"data.labels=" + labels})), twin) << labels;

  scratch.write("sets.csv", "a,b,x\nyes,-1,0.5\nFALSE,1,-2\n1,true,9\n0,0,-9\n1,,3\n");
  scratch.ok("ssvm train sets.csv -o m.h5 --set data.labels=2 --set kernel.name=rbf --set objective.c=100");
  EXPECT_EQ(scratch.ok("cut -d, -f3 sets.csv | head -5 | ssvm predict m.h5 -"), "a\nb\na,b\n\n");
  EXPECT_THAT(scratch.run("ssvm predict m.h5 sets.csv").err, HasSubstr("error"));
  EXPECT_THAT(refusal([&] { plan_on("a,b,x\n1,0,5\n0,2,7\n", {"data.labels=2"}); }),
              HasSubstr("d:3: '2' in the label column 'b'"));
}

TEST_F(Files, DocumentsAreNeverOneHotInSilence) {
  const std::string table =
      "text,y\nwin a prize right now,a\nsee you at the station,b\nwin two prizes at once,a\nwe are at the door,b\n";
  EXPECT_THAT(refusal([&] { plan_on(table); }),
              AllOf(HasSubstr("'text'"), HasSubstr("data.words"), HasSubstr("data.letters")));
  EXPECT_EQ(data_of(plan_on(table, {"data.categorical=text"})).rows.width(), 4);
  const std::string rows = table.substr(table.find('\n') + 1);
  EXPECT_THAT(texts_of(plan_on(table + rows + rows).notes), Contains(HasSubstr("data.words")));
}

TEST_F(Files, NumbersBesideTokensAreQuantities) {
  // The tag follows the size, and no size recurs in the test.
  const auto sentences = [](int first, const char* form) {
    std::string text;
    for (int size = first; size < 30; size += 2)
      text += fmt::format(fmt::runtime(form), size) + (size < 15 ? " O\n\n" : " B-X\n\n");
    return "it _ O\n" + text;
  };
  const auto error_with = [&](const char* form, std::vector<std::string> sets) {
    sets.insert(sets.end(),
                {"data.format=conll", "objective.c=1000", "data.test=" + scratch.write("test", sentences(1, form))});
    return trained(plan_on(sentences(0, form), sets)).metric("test", "error");
  };
  EXPECT_LT(error_with("it {}.5", {}), 0.1);
  EXPECT_GT(error_with("it {}.5", {"data.categorical=2"}), 0.3);
  EXPECT_LT(error_with("it {}", {"data.numeric=2"}), 0.1);
  EXPECT_THAT(texts_of(plan_on(sentences(0, "it {}"), {"data.format=conll"}).notes),
              Contains(HasSubstr("data.numeric")));
  EXPECT_THAT(refusal([&] { plan_on("a 1 O\nb x B-X\n", {"data.numeric=2"}); }),
              HasSubstr("d:2: 'x' in a numeric column"));
}

TEST_F(Files, AModelKeepsTheVectorsOfWordsThatTrainingNeverSaw) {
  scratch.write("train", "cat B-ANIMAL\n\ncar B-THING\n");
  const std::string vectors = "cat 1 0.1\ncar -1 0.1\nox 0.9 0.2\nbus -0.8 0\nat home 0 1\n";
  for (const std::string header : {"", "5 2\n"}) {
    scratch.write("vectors", header + vectors);
    scratch.ok("ssvm train train -o m.h5 --set data.vectors=vectors; rm vectors");
    EXPECT_EQ(scratch.ok(R"(printf 'Ox\n\nbus\n' | ssvm predict m.h5 -)"), "Ox B-ANIMAL\n\nbus B-THING\n");
    EXPECT_THAT(scratch.ok("ssvm show m.h5 --top-features 1"), HasSubstr("vector[0]"));
  }
  for (const std::string fault : {"dog 0.5\n", "dog 0.5 0.5 0.5\n", "dog x 0.5\n"}) {
    scratch.write("vectors", vectors + fault);
    EXPECT_THAT(scratch.run("ssvm train train -o m.h5 --set data.vectors=vectors").err,
                HasSubstr("vectors:6: expected a word and 2"));
  }
}

TEST_F(Files, AChainOnConlluTagsTheWords) {
  const std::string treebank =
      "# text = Dogs bark\n1\tDogs\tdog\tNOUN\tNNS\t_\t2\tnsubj\t_\t_\n2-3\tbark.\t_\t_\t_\t_\t_\t_\t_\t_\n"
      "2\tbark\tbark\tVERB\tVBP\t_\t0\troot\t_\t_\n3\t.\t.\tPUNCT\t.\t_\t2\tpunct\t_\t_\n";
  const Plan made = plan_on(treebank, {"features.name=chain", "solver.tolerance=1e-9"});
  EXPECT_THAT(labels_of(made), ElementsAre("NOUN", "PUNCT", "VERB"));
  EXPECT_NEAR(primal_of(made),
              primal_of(plan_on("Dogs NOUN\nbark VERB\n. PUNCT\n", {"data.format=conll", "solver.tolerance=1e-9"})),
              1e-8);
}

TEST_F(Files, WholeNumbersTakeTheirNamesAndMinusAHundredIsUnknown) {
  const std::string text = "[CLS] -100\nAnn 1\nran 0\n\n[CLS] -100\nBo 1\n";
  const std::string names = "data.label_names=\"O, B-PER\"";
  EXPECT_THAT(labels_of(plan_on(text, {names})), ElementsAre("B-PER", "O"));
  EXPECT_THAT(labels_of(plan_on(text, {"data.unknown=none"})), ElementsAre("-100", "0", "1"));
  EXPECT_THAT(refusal([&] { plan_on(text + "Roe 2\n", {names}); }), HasSubstr("d:7: the label '2' has no name"));
}

// The guide's recipe, for svm_rank_learn -c 2 on two queries of three pairs and of one.
TEST_F(Files, SvmRanksOptimumNeedsItsCOverTheQueries) {
  const Plan made = plan("rank-cost.txt", {"features.name=ranking", "loss.name=swapped-pairs", "objective.risk=sum",
                                           "objective.c=1", "objective.intercept=none", "solver.tolerance=1e-9"});
  EXPECT_NEAR(primal_of(made), 2.075, 5e-4);
}

}  // namespace
}  // namespace ssvm::test
