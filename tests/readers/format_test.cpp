#include "readers/guess.hpp"
#include "readers/reading.hpp"

namespace ssvm::test {
namespace {

struct Guessing : Reading {
  std::string guess(const std::string& text, const std::string& name = "d") const {
    TextFile file(scratch.write(name, text));
    return guess_format(file, asked);
  }
};

TEST_F(Guessing, TheContentDecidesAndNeverTheName) {
  for (const auto& [text, format] :
       std::map<std::string, std::string>{{"1.5,2,a\n3,4,b\n", "csv"},
                                          {"when,kind\n2020-01-01 12:30,a\n2020-01-02 13:30,b\n", "csv"},
                                          {"kind\twhen\tn\na\t12:30\t1\nb\t13:30\t2\n", "csv"},
                                          {"w\tkind\n1\ta\n\n2\tb\n", "csv"},
                                          {"0.5\t1\ta\n\n2.5\t2\tb\n1.5\t2\tb\n", "csv"},
                                          {"colour\tkind\nred\ta\nblue\tb\n\nred\ta\ngrey\tb\n", "csv"},
                                          {"ham\tsee you, bye\nspam\twin now\n", "csv"},
                                          {" 0.1  2  a\n 0.9  1  b\n", "csv"},
                                          {"% c\n@RELATION r\n", "arff"},
                                          {"{\"x\": 1, \"y\": \"a\"}\n", "jsonl"},
                                          {"1,2 1:1\n3 1:2\n", "svmlight"},
                                          {"a 1:1,5 2:2,5\nb 1:0,5 2:1,5\n", "svmlight"},
                                          {"3 2 2\n0, 1 0:1\n1\n0 1:1\n", "svmlight"},
                                          {"Yes UH O\n, , O\nwe PRP B-NP\n\nGo VB B-VP\n", "conll"},
                                          {"Ann\tB-PER\nran\tO\n", "conll"},
                                          {"1\tThe\tDT\n2\tcat\tNN\n\n1\tGo\tVB\n", "conll"},
                                          {"# text = Go\n1\tGo\tgo\tVERB\t_\t_\t0\troot\t_\t_\n", "conllu"},
                                          {"A\tx:0.5\ty:1\nB\tx:2\n", "crfsuite"}}) {
    for (const char* name : {"d.txt", "d.csv", "d.tsv", "d.conll", "d.conllu"})
      EXPECT_EQ(guess(text, name), format) << text;
  }
}

TEST_F(Guessing, TwoPlausibleReadingsAreBothNamed) {
  for (const auto& [text, both] :
       std::map<std::string, std::string>{{"A\t1:0.5\nB\t2:1\n\nA\t1:1\n", "svmlight or crfsuite"},
                                          {"he\tCase=Nom\nshe\tCase=Nom\n\nhim\tCase=Acc\n", "crfsuite or conll"},
                                          {"red 0.5 a\nblue 1.5 b\n\nred 2.5 a\n", "csv or conll"},
                                          {"the DT\ncat NN\n", "csv or conll"}}) {
    EXPECT_THAT(refusal([&] { guess(text); }), AllOf(HasSubstr("d:1: this may be " + both), HasSubstr("data.format")));
  }
}

TEST_F(Guessing, AnUnknownOneGetsTheList) {
  for (const char* text : {"<?xml version=\"1.0\"?>\n<rows/>\n", "Dear all\nthis is a letter\nBye\n"}) {
    EXPECT_THAT(refusal([&] { guess(text); }), HasSubstr("svmlight, csv, arff, conll, conllu, crfsuite"));
  }
}

}  // namespace
}  // namespace ssvm::test
