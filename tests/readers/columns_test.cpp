#include "readers/read.hpp"
#include "readers/reading.hpp"
#include "support/hash.hpp"

namespace ssvm::test {
namespace {

struct Columns : Reading {
  /// Each token's text and label, with | before each sentence.
  static std::string tokens(const Dataset& data) {
    std::string text;
    for (std::size_t line = 0; line < data.lines(); ++line) {
      text += std::ranges::binary_search(data.example_start, line) ? "|" : " ";
      for (std::size_t field = 0; field < data.fields; ++field)
        text += fmt::format("{}/", data.text[line * data.fields + field]);
      text += data.labels[line];
    }
    return text;
  }
  std::string tokens_in(const std::string& text) {
    asked.format = "conll";
    return tokens(read(text, "d"));
  }
  Dataset later(const std::string& text) {
    return read_data({scratch.write("later", text)}, schema, Purpose::predicting);
  }
};

TEST_F(Columns, TemplatesExpandAsInCrfPlusPlus) {
  asked.feature_template = "# words\nU0:%x[-1,0]/%x[0,1]\nU1:%x[2,0]\nB\n";
  const Dataset data = read("# SYM O\ncat NN B-NP\n\n\nran\tVBD\tB-VP\n", "d.txt");
  EXPECT_THAT(data.example_start, ElementsAre(0, 2, 3));
  EXPECT_THAT(data.rows.ids(), testing::UnorderedElementsAre(hash("U0:_B-1/SYM"), hash("U0:#/NN"), hash("U0:_B-1/VBD"),
                                                             hash("U1:_B+1"), hash("U1:_B+2")));
  EXPECT_EQ(with_predictions(data, schema, std::vector<std::string>{"x", "y", "z"}),
            "# SYM O x\ncat NN B-NP y\n\n\nran\tVBD\tB-VP\tz\n");
  EXPECT_FALSE(read_data({scratch.write("bare", "cat NN\n")}, schema, Purpose::predicting).labelled);
}

TEST_F(Columns, FaultsAreRefusedWithTheLine) {
  asked.template_source = "t";
  for (const auto& [line, cause] : std::map<std::string, std::string>{{"U:%x[0,2]", "is the label"},
                                                                      {"U:%x[0]", "%x[OFFSET,COLUMN]"},
                                                                      {"B1:%m[0,0]", "EXPRESSION"},
                                                                      {"U:%t[0,0,\"*a\"]", "malformed"}}) {
    asked.feature_template = "U:%x[0,0]\n" + line;
    EXPECT_THAT(refused("a DT O\n", "d"), AllOf(HasSubstr("t:2:"), HasSubstr(cause)));
  }
  EXPECT_THAT(refused("a DT O\nb O\n", "d"), HasSubstr("d:2: the line has 2 columns"));
}

TEST_F(Columns, ConlluKeepsAllButTheHeadsWhenWrittenBack) {
  const std::string start = "# text = don't go\n1-2\tdon't\t_\t_\t_\t_\t_\t_\t_\t_\n";
  const std::string empty_node = "2.1\tgo\t_\t_\t_\t_\t_\t_\t1:x\t_\n";
  const Dataset data =
      read(start + "1\tdo\tdo\tAUX\t_\t_\t2\taux\t2:aux\t_\n2\tn t\tnot\tPART\t_\t_\t0\troot\t_\tA=B\n" + empty_node +
               "\n1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_",
           "d.conllu");
  EXPECT_EQ(canonical(data), "|2 0|0");
  EXPECT_EQ(with_predictions(data, schema, std::vector<std::string>{"0", "1", "0"}),
            start + "1\tdo\tdo\tAUX\t_\t_\t0\troot\t_\t_\n2\tn t\tnot\tPART\t_\t_\t1\tdep\t_\tA=B\n" + empty_node +
                "\n1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n\n");
  EXPECT_THAT(refused("1\ta\t_\t_\t_\t_\t0\t_\t_\t_\n1\tb\t_\t_\t_\t_\t0\t_\t_\t_\n", "d.conllu"),
              HasSubstr("d.conllu:2: the ID is '1', where 2 should follow"));
}

TEST_F(Columns, TabsAloneCutWhereATokenHoldsASpace) {
  EXPECT_EQ(tokens_in("cat NN\tB-NP\nran VB\tO\n"), "|cat/NN/B-NP ran/VB/O");
  EXPECT_EQ(tokens_in("New York\tB-LOC\n \tO\n\t\nwe\tO\t\n"), "|New York/B-LOC /O|we/O");
  EXPECT_EQ(with_predictions(later(" \tO\n"), schema, std::vector<std::string>{"x"}), " \tO\tx\n");
  EXPECT_EQ(tokens(later("to\nNew York\n")), "|to/ New York/");
  EXPECT_EQ(tokens(later("to O\nOslo B-LOC\n")), "|to/O Oslo/B-LOC");
}

TEST_F(Columns, CommentsArePassedOverAndHashesAreKept) {
  EXPECT_EQ(tokens_in("# a comment\n#begin\n# # #\n# SYM NN\n5 CD NN\n# x y\n\n#tag NN VB\n# end\tof=it\ngo VB VB\n"),
            "|#/#/# #/SYM/NN 5/CD/NN #/x/y|#tag/NN/VB go/VB/VB");
  EXPECT_EQ(tokens(later("# id=7\n# SYM\n5 CD\n")), "|#/SYM/ 5/CD/");
}

TEST_F(Columns, ADocumentMarkIsNoSentenceUnlessTheModelSaysSo) {
  const std::string text = "-DOCSTART- O\n\nAnn B-PER\nran O\n";
  EXPECT_EQ(tokens_in(text), "|Ann/B-PER ran/O");
  EXPECT_EQ(with_predictions(later(text), schema, std::vector<std::string>{"x", "y"}),
            "-DOCSTART- O O\n\nAnn B-PER x\nran O y\n");
  schema.has_marks = false;
  EXPECT_EQ(tokens(later(text)), "|-DOCSTART-/O|Ann/B-PER ran/O");
}

TEST_F(Columns, ByDefaultNothingAfterTheLabelIsAFeature) {
  asked.label = "3";
  EXPECT_EQ(tokens_in("1 Ann B-PER kim\n2 ran O -\n"), "|1/Ann/kim/B-PER 2/ran/-/O");
  EXPECT_THAT(schema.feature_template,
              AllOf(HasSubstr("%x[0,1]"), Not(HasSubstr("%x[0,0]")), Not(HasSubstr("%x[0,3]"))));
  EXPECT_EQ(later("1 Ann\n").rows.ids(), later("1 Ann -\n").rows.ids());
  asked.label = "1";
  asked.feature_template = "U:%x[0,1]";
  EXPECT_THAT(read("O ran\n", "d").rows.ids(), ElementsAre(hash("U:ran")));
}

TEST_F(Columns, WapitisMacrosFollowUnicode) {
  asked.feature_template = R"(*:%X[0,0]
u:%t[0,0,"^\u\l"]/%t[0,0,"\d"]/%t[0,0,"\W"]
u:%m[0,0,".?.?$"]/%M[0,0,"^.*\p"]/%m[0,0,"[]"]
U:%s[0,0]/%x[@-1,0])";
  const Dataset data = read("İ B-X\nÉtÉ-Σ9 O\n", "d");
  for (const char* name : {"*:été-σ9", "u:true/true/true", "u:false/false/false", "u:Σ9/été-/", "U:XxX-Xd/ÉtÉ-Σ9"}) {
    EXPECT_THAT(data.rows.ids(), testing::Contains(hash(name))) << name;
  }
  EXPECT_THAT(data.edge_rows.ids(), ElementsAre(hash("*:été-σ9")));
}

}  // namespace
}  // namespace ssvm::test
