#include <fmt/format.h>

#include "cli/workspace.hpp"

namespace ssvm::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(Workspace, AQuotedCellMayLookLikeRows) {
  write("t", "text,label\n\"Net 1,200\nup\",earn\nrain,news\nnet up,earn\nmore rain,news\n");
  const Outcome trained = run("ssvm train t -o m.h5 --set data.words=text");
  EXPECT_THAT(trained.err, HasSubstr("warning: t:2: a quote here joins lines"));
  EXPECT_EQ(ok("ssvm predict m.h5 t"), "earn\nnews\nearn\nnews\n");
}

TEST_F(Workspace, OneExampleMayHaveASetOfLabelsAndNoFeatures) {
  write("t", "1,2 1:1\n2 2:1\n");
  ok("ssvm train t -o m.h5");
  EXPECT_EQ(run("echo 1,2 | ssvm predict m.h5 -").status, 0);
  EXPECT_THAT(run("echo 0.5,2 | ssvm predict m.h5 -").err, HasSubstr("no line has an INDEX:VALUE"));
}

TEST_F(Workspace, WhatIsNotReadIsRefusedByName) {
  for (const auto& [text, name] : {std::pair("[\n {\n  \"x\": 1,\n  \"y\": 2\n }\n]\n", "one JSON array"),
                                   std::pair(R"([{"x": 1, "y": 2}, {"x": 2, "y": 1}])", "one JSON array"),
                                   std::pair("1\t(S (NN dog))\n2\t(S (NN cat))\n", "trees with an identifier")}) {
    write("t", text);
    EXPECT_THAT(run("ssvm train t -o m.h5").err, AllOf(HasSubstr("t:1: "), HasSubstr(name)));
  }
}

TEST_F(Workspace, MekasCountIsFoundWhereverAFilterHasLeftIt) {
  for (const auto& [relation, may_be_stale] :
       {std::pair("f: -c 2", false), std::pair("f-weka.filters.Remove-R1: -C 2", false),
        std::pair("f: -C 2-weka.filters.Normalize-C 1", true)}) {
    write("t", fmt::format("@relation '{}'\n@attribute a {{0,1}}\n@attribute b {{0,1}}\n@attribute x numeric\n"
                           "@data\n0,1,0.5\n1,0,2.5\n",
                           relation));
    const std::string told = run("ssvm train t -o m.h5").err;
    EXPECT_THAT(told, HasSubstr("a set of 2 columns ('a' to 'b')"));
    EXPECT_EQ(told.find("may have moved them") != std::string::npos, may_be_stale);
  }
}

TEST_F(Workspace, AnOddWordAmongVectorsIsLeftOutAndBinaryOnesAreNamed) {
  write("t", "Mira B-PER\nleft O\n\nwe O\n");
  const std::string train = "ssvm train t -o m.h5 --set data.vectors=v";
  write("v", "5 2\nMira 0.5 1\n  1 1\ncaf\xC3 1 2\nleft 1 0.5\n");
  const Outcome trained = run(train);
  EXPECT_EQ(trained.status, 0);
  EXPECT_THAT(trained.err, AllOf(HasSubstr("2 vectors left out"), HasSubstr("counts 5 vectors, and the file has 4")));
  for (const char byte : {'\0', '\x81'}) {
    write("v", "1 2\nMira " + std::string(8, byte) + '\n');
    EXPECT_THAT(run(train).err, AllOf(HasSubstr("binary format"), Not(HasSubstr("data.encoding"))));
  }
}

TEST_F(Workspace, ALongFileIsTheSameInAnyEncoding) {
  std::string text;
  for (int i = 0; i < 30000; ++i) text += fmt::format("日本{} B-X\n𝔸 O\n\n", i % 11);
  write("t", text);
  ok("ssvm train t -o m.h5 --set data.limit=20");
  for (const std::string encoding : {"utf-16", "gb18030"}) {
    ok(fmt::format("iconv -f utf-8 -t {} t >other", encoding));
    EXPECT_TRUE(ok("ssvm predict m.h5 other --encoding " + encoding) == ok("ssvm predict m.h5 t"));
    EXPECT_THAT(run("printf '\\201' >>other; "
                    "ssvm predict m.h5 other --encoding " +
                    encoding)
                    .err,
                HasSubstr("other:90001: the text is not"));
  }
}

TEST_F(Workspace, OurTaggersConlluFeedsOurParser) {
  const std::string sentence = "1\tdogs\t_\t{}\t_\t_\t2\tdep\t_\t_\n2\tbark\t_\t{}\t_\t_\t0\troot\t_\t_\n\n";
  const std::string tagged = fmt::format(fmt::runtime(sentence), "NOUN", "VERB");
  const std::string untagged = fmt::format(fmt::runtime(sentence), "_", "_");
  write("t", tagged + tagged);
  write("raw", untagged + untagged);
  ok("ssvm train t -o tagger.h5 --set features.name=chain && ssvm train t -o parser.h5");
  EXPECT_EQ(run("ssvm predict tagger.h5 raw").err, "");
  EXPECT_EQ(ok("ssvm predict tagger.h5 raw | ssvm predict parser.h5 -"), tagged + tagged);
}

}  // namespace
}  // namespace ssvm::test
