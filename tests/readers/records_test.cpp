#include "readers/read.hpp"
#include "readers/reading.hpp"

namespace ssvm::test {
namespace {

struct Records : Reading {
  Dataset later(const std::string& text) {
    return read_data({scratch.write("later", text)}, schema, Purpose::predicting);
  }
  std::string echo(const Dataset& data) const {
    return with_predictions(data, schema, std::vector<std::string>(data.labels.begin(), data.labels.end()));
  }
};

TEST_F(Records, FastaPairsMayBeWrappedAndLaterLackTheirGaps) {
  EXPECT_EQ(echo(read(">a 1\r\nAC-\r\nG T\r\n\r\n>b\nA-CGT\n", "d")), ">a 1\nAC-GT\n>b\nA-CGT\n");
  EXPECT_FALSE(later(">a\nACGT\n>b\nACGT\n").labelled);
  EXPECT_TRUE(later(">a\nAC-T\n>b\nACGT\n").labelled);
  for (const auto& [text, cause] :
       std::map<std::string, std::string>{{">a\nAC\n>b\nAC\n>c\nA\n", "d:5: this record has no partner"},
                                          {">a\nAC\n>b\nACG\n", "d:3: the record has 3 columns"},
                                          {">a\nAC\n>b\n--\n", "d:3: the record has no letters"}}) {
    EXPECT_THAT(refused(text, "d"), HasSubstr(cause));
  }
}

TEST_F(Records, TreesLoseTheirFunctionTagsAndTraces) {
  EXPECT_EQ(echo(read("( (S (NP-SBJ-1 (-NONE- *))\n  (VP=2 (VB go) (-LRB- -LRB-))) )\n(ROOT(NP(NN a)))", "d")),
            "( (S (VP (VB go) (-LRB- -LRB-))))\n(ROOT (NP (NN a)))\n");
  for (const char* text : {"a/DT 1/2/CD\ngo/VB\n", "a\tDT\n1/2 CD\n\ngo VB\n", "(DT a) (CD 1/2)\n(VB go)\n"}) {
    EXPECT_EQ(echo(later(text)), "(DT a) (CD 1/2)\n(VB go)\n") << text;
    EXPECT_FALSE(later(text).labelled);
  }
}

TEST_F(Records, AnUnbalancedBracketIsRefusedWithItsLine) {
  for (const auto& [tree, cause] : std::map<std::string, std::string>{{"(ROOT (NP (NN a))", "never closed"},
                                                                      {"(ROOT (NP (NN a))))", "closes nothing"},
                                                                      {"(ROOT (NP (NN a b)))", "expected )"},
                                                                      {"(ROOT (NP (NN a) b))", "outside a (TAG word)"},
                                                                      {"(ROOT (NP) (NN a))", "holds no word"}}) {
    EXPECT_THAT(refused("(ROOT (NN a))\n" + tree + "\n(ROOT (NN a))\n", "d"),
                AllOf(HasSubstr("d:2:"), HasSubstr(cause)));
  }
}

TEST_F(Records, PlainOnesKeepTheirLinesWhole) {
  asked.format = "records";
  EXPECT_EQ(echo(read(" a,  b\n# c\n\n\nd\te\n", "d")), " a,  b\n# c\n\nd\te\n\n");
}

}  // namespace
}  // namespace ssvm::test
