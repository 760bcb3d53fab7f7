#include "readers/reading.hpp"

namespace ssvm::test {
namespace {

struct Arff : Reading {
  Arff() { asked.format = "arff"; }

  const std::string header =
      "% a comment\n@RELATION 'a b'\n\n@attribute 'size, cm' REAL\n@Attribute ripe{0,1}\n"
      "@attribute colour { 'dark red', NA } % more\n@attribute kind {2,1}\n@DATA\n";
};

TEST_F(Arff, DenseAndSparseRowsReadAlike) {
  for (const char* rows :
       {"0.5,0,'dark red',2\n% between\n0, 1, NA, 1 % after\n?,0,?,2\n", "{0 0.5}\n{1 1, 2 NA, 3 1}\n\n{2 ?,0 ?}"}) {
    const Dataset data = read(header + rows, "d");
    EXPECT_EQ(canonical(data), "|2 1:0.5 4:1|1 2:1 3:1|2 1:nan") << rows;
    EXPECT_EQ(data.kind, SSVM_CLASSES);
  }
  EXPECT_EQ(like_training("kind,ripe,colour,\"size, cm\"\n1,1,dark red,3\n"), "|1 1:3 2:1 4:1");
}

TEST_F(Arff, RowsHaveWeightsAndANumericLabelIsAQuantity) {
  asked.label = "size, cm";
  const Dataset data = read(header + "1,0,NA,2\n2,1,NA,1,{2.5}\n{0 3}, {4}\n", "d");
  EXPECT_THAT(data.weights, ElementsAre(1, 2.5, 4));
  EXPECT_EQ(data.kind, SSVM_NUMBERS);
}

TEST_F(Arff, FaultsAreRefusedWithTheLine) {
  for (const auto& [row, cause] : std::map<std::string, std::string>{{"1,0,NA", "a value for each"},
                                                                     {"1,0,NA,1,1", "more values"},
                                                                     {"1,0,blue,1", "'blue' is not a declared"},
                                                                     {"1,0,'NA,1", "never closed"},
                                                                     {"x,0,NA,1", "numeric column"},
                                                                     {"{4 1}", "from 0 to 3"},
                                                                     {"{0 1, 0 2}", "twice"},
                                                                     {"{0 1", "an index or }"}}) {
    EXPECT_THAT(refused(header + "?,0,NA,2\n" + row + "\n", "d"), AllOf(HasSubstr("d:10:"), HasSubstr(cause)));
  }
  EXPECT_THAT(refused("@relation r\n@attribute bag relational\n", "d"), HasSubstr("d:2: the type 'relational'"));
  EXPECT_THAT(refused("@relation 'Music: -C 6'\n@attribute a {0,1}\n@data\n", "d"), HasSubstr("counts 6 labels"));
}

}  // namespace
}  // namespace ssvm::test
