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

}  // namespace
}  // namespace ssvm::test
