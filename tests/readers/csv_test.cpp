#include <ssvm/csv.hpp>

#include "data/scaling.hpp"
#include "readers/reading.hpp"
#include "support/text.hpp"

namespace ssvm::test {
namespace {

using Csv = Reading;

TEST_F(Csv, FilesAsSpreadsheetsRAndPandasSaveThemReadAsTheCleanOne) {
  for (const char* text :
       {"w,h,kind\n1.5,2,a\n3,4.25,b\n5,6,a\n", "1.5,2,a\n3,4.25,b\n5,6,a",
        "\xEF\xBB\xBFw;h;kind\r\n1,5;2;a\r\n3;4,25;b\r\n5;6;a\r\n", "1,5;2;a\n3;4,25;b\n5;6;a\n",
        "w\th\tkind\n1.5\t2\ta\n3\t4.25\tb\n5\t6\ta\n",
        "\"w, in cm\",\"h\n(\"\"tall\"\")\",kind\n\"1.5\",\"2\",\"a\"\n3, 4.25 ,b\n5,6,a\n",
        "Survey 2024,,\n,,\nw,h,kind\n1.5,2,a\n\n,,\n3,4.25,b\n5,6,a\n,,\n",
        "sep=;\nMeasured in May, by hand\nw;h;kind\n1,5;2;a\n3;4,25;b\n5;6;a\n",
        ",w,h,kind\n0,1.5,2,a\n1,3,4.25,b\n2,5,6,a\n", "Unnamed: 0,w,h,kind\n0,1.5,2,a\n1,3,4.25,b\n2,5,6,a\n",
        "\"w\",\"h\",\"kind\"\n\"1\",1.5,2,\"a\"\n\"2\",3,4.25,\"b\"\n\"3\",5,6,\"a\"\n",
        "0,1,2\n1.5,2,a\n3,4.25,b\n5,6,a\n", "w,h,kind,\n1.5,2,a,\n3,4.25,b,\n5,6,a,\n",
        "w,h,kind\n1.5,2,a\nw,h,kind\n3,4.25,b\n7,7,NA\n5,6,a\n"}) {
    EXPECT_EQ(canonical(read(text, "d.csv")), "|a 1:1.5 2:2|b 1:3 2:4.25|a 1:5 2:6") << text;
  }
}

TEST(CsvRecords, AQuoteIsTextUnlessItEnclosesACell) {
  std::vector<std::string> records;
  const auto note = [&](const csv::Record& record) {
    records.push_back(fmt::format("{}:{}", record.line, join(record.cells, "|")));
  };
  EXPECT_EQ(csv::parse_all("\"Big\" Jim,5'11\"\n \n \"a,\n\"\"b\"\"\" , c ,\n\"\"", ',', note), 0);
  EXPECT_THAT(records, ElementsAre("1:\"Big\" Jim|5'11\"", "2:", "3:a,\n\"b\"|c|", "5:"));
  EXPECT_EQ(csv::parse_all("a,b\n\"open,c\nd,\"e\" f\n", ',', note), 2);
}

TEST_F(Csv, TextColumnsAreOneHotAndLaterFilesAreMatchedByName) {
  asked.label = "Kind";
  const Dataset data = read("kind,colour,size\na,red,1\nb,blue,NA\na,,3\n", "d.csv");
  EXPECT_EQ(canonical(data), "|a 2:1 3:1|b 1:1 3:nan|a 3:3");
  EXPECT_THAT(texts_of(data.notes),
              ElementsAre(HasSubstr("2 missing cells"), HasSubstr("predicting the column 'kind'")));
  EXPECT_EQ(like_training("SIZE,note,kind,colour\n5,x,b,red\n"), "|b 2:1 3:5");
  EXPECT_EQ(like_training("b,red,5\n"), "|b 2:1 3:5");
  EXPECT_EQ(like_training("size,colour\n5,blue\n", Purpose::predicting), "| 1:1 3:5");
  EXPECT_EQ(like_training("blue,5\n", Purpose::predicting), "| 1:1 3:5");
  EXPECT_THAT(refusal([&] { like_training("kind,size\na,1\n"); }),
              HasSubstr("later:1: the training file's column 'colour' is missing"));
}

TEST_F(Csv, ColumnsCanBeIgnoredOrTakenAsCategories) {
  asked.ignored = {"id"};
  asked.categorical = {"doors"};
  EXPECT_EQ(canonical(read("id,doors,y\n7,2,a\n8,4,b\n9,5more,a\n", "d.csv")), "|a 1:1|b 2:1|a 3:1");
}

TEST_F(Csv, ATitleWiderThanTheTableIsNoHeader) {
  EXPECT_EQ(read("# run;7;;\n1;2;a\n3;4;b\n5;6;a\n", "d.csv").size(), 3);
}

TEST_F(Csv, WhatIsAmbiguousOrWrongIsRefusedWithTheLine) {
  for (const auto& [row, cause] : std::map<std::string, std::string>{{"inf;2;a", "'inf'"},
                                                                     {"1O;2;a", "'1O' in the numeric column 'w'"},
                                                                     {"1.234;2;a", "ambiguous"},
                                                                     {"1.234,5;2;a", "not a plain"},
                                                                     {"1;2", "2 cells"},
                                                                     {"1;2;a;4", "4 cells"},
                                                                     {"1;2;\"a", "never closed"}}) {
    EXPECT_THAT(refused("w;h;kind\n1,5;2;a\n3;4;b\n" + row + "\n5;6;b\n", "d.csv"),
                AllOf(HasSubstr("d.csv:4:"), HasSubstr(cause)));
  }
  EXPECT_THAT(refused("price,y\n$5,a\n$7,b\n", "d.csv"), HasSubstr("'$5'"));
  EXPECT_THAT(refused("w,y\n1,\n2,\n", "d.csv"), HasSubstr("'y', is empty in every row"));
  EXPECT_THAT(refused("w,w,y\n1,2,a\n", "d.csv"), HasSubstr("two columns are called 'w'"));
  std::string spectra = "400,410,kind\n";
  for (int row = 0; row < 30; ++row) spectra += fmt::format("{},2,{}\n", row, row % 2 == 0 ? 'a' : 'b');
  EXPECT_THAT(refused(spectra, "d.csv"), HasSubstr("data.header"));
  asked.header = "yes";
  EXPECT_EQ(read(spectra, "d.csv").size(), 30);
  asked.label = "knd";
  EXPECT_THAT(refused(spectra, "d.csv"), HasSubstr("did you mean 'kind'"));
}

TEST_F(Csv, ScalingSeesOnlyTheChosenRowsAndFillsMissingCells) {
  Dataset data = read("a,b,y\n0,7,p\n4,7,q\n,7,p\n100,9,q\n", "d.csv");
  const auto scaled = [&, raw = data.rows](Scale scale) {
    data.rows = Scaling::fit(scale, raw, data.example_start, {0, 1, 2}).apply(raw);
    return canonical(data);
  };
  EXPECT_EQ(scaled(Scale::minmax), "|p|q 1:1|p 1:0.5|q 1:25");
  EXPECT_EQ(scaled(Scale::none), "|p 2:7|q 1:4 2:7|p 1:2 2:7|q 1:100 2:9");
  scaled(Scale::standard);
  EXPECT_NEAR(data.rows[0].value[0], -std::sqrt(1.5), 1e-12);
}

TEST_F(Csv, AnEncodingThatHoldsALetterBackLosesNone) {
  asked.encoding = "cp1258";
  EXPECT_EQ(canonical(read("x,y\n1,yes\n2,no", "d.csv")), "|yes 1:1|no 1:2");
}

TEST_F(Csv, TablesAlignedWithSpacesReadAsTheCleanOne) {
  asked.format = "csv";
  for (const char* text : {"  1.5   2     a\n  3     4.25  b \n\n  5 \t6 a", "w h kind\n1.5 2 a\n3 4.25 b\n5 6 a\n",
                           "\"w cm\" \"h\" \"kind\"\n\"1\" 1.5 2 \"a\"\n\"2\" 3 4.25 \"b\"\n\"3\" 5 6 \"a\"\n"}) {
    EXPECT_EQ(canonical(read(text, "d")), "|a 1:1.5 2:2|b 1:3 2:4.25|a 1:5 2:6") << text;
  }
  read("town,y\nNew York,a\nOslo,b\n", "d");
  EXPECT_EQ(like_training("New York\n", Purpose::predicting), "| 1:1");
}

TEST_F(Csv, AMarkThatMayGroupThousandsMustBeProvenOrNamed) {
  EXPECT_EQ(canonical(read("x\ty\n1,200\ta\n0,5\tb\n", "d.csv")), "|a 1:1.2|b 1:0.5");
  EXPECT_EQ(like_training("x\ty\n1,200\ta\n"), "|a 1:1.2");
  EXPECT_EQ(canonical(read("x\ty\n1.200\ta\n7.000\tb\n", "d.csv")), "|a 1:1.2|b 1:7");
  EXPECT_THAT(refusal([&] { like_training("x\ty\n1,200\ta\n"); }), HasSubstr("later:2: '1,200' is ambiguous"));
  EXPECT_THAT(refused("x\ty\n850\ta\n1.200\tb\n", "d.csv"), HasSubstr("d.csv:3: '1.200' is ambiguous"));
  EXPECT_THAT(refused("x\ty\n1\t1,2\n2\t2\n", "d.csv"), HasSubstr("d.csv:2: '1,2' is ambiguous"));
  EXPECT_THAT(refused("x,y\n1,\"1,200\"\n2,850\n", "d.csv"), HasSubstr("may be a number or a set"));
  asked.decimal = "comma";
  EXPECT_EQ(canonical(read("x;y\n1.234.567,5;1.200\n-1,25;3\n", "d.csv")), "|1200 1:1234567.5|3 1:-1.25");
  EXPECT_THAT(refused("x;y\n1.25;a\n1;b\n2;b\n", "d.csv"), HasSubstr("d.csv:2: '1.25'"));
}

TEST_F(Csv, StrayQuotesSwallowNoRowsInSilence) {
  const Note note = read("n,word,y\n1,said,a\n2,\",b\n3,hi,a\n4,\",b\n", "d.csv").notes.at(0);
  EXPECT_EQ(note.level, Note::Level::warning);
  EXPECT_THAT(note.text, HasSubstr("d.csv:3: a quote here joins"));
  EXPECT_EQ(read("note,y\n\"Dear Jo,\nwell, hi\",a\n\"yes, and\nno\",b\n", "d.csv").size(), 2);
}

TEST_F(Csv, NoneIsAClassAmongTextLabels) {
  EXPECT_EQ(canonical(read("x,y\n1,None\n2,Mild\nnan,Mild\n4,NaN\n", "d.csv")), "|None 1:1|Mild 1:2|Mild 1:nan");
  EXPECT_EQ(canonical(read("x,y\n1,None\n2,0.5\n", "d.csv")), "|0.5 1:2");
}

TEST_F(Csv, OneMessageListsEveryMixedColumn) {
  EXPECT_THAT(
      refused("a,b,c,y\n1,1,1,p\n2,x,2,q\n3,3,3,p\n4,4,$4,q\n", "d.csv"),
      AllOf(HasSubstr("d.csv:3: 'x' in the numeric column 'b'"), HasSubstr("d.csv:5: '$4' in the numeric column 'c'")));
}

TEST_F(Csv, AColumnJoinsRowsIntoExamples) {
  asked.example = "s";
  EXPECT_EQ(canonical(read("x,y,s\n1,a,one\n2,b,\n3,a,one\n4,b,two\n", "d.csv")), "|a 1:1 b 1:2 a 1:3|b 1:4");
  EXPECT_THAT(refusal([&] { like_training("x,y\n1,a\n"); }), HasSubstr("column 's' is missing"));
  EXPECT_THAT(refused("s,x,y\n1,1,a\n2,2,b\n1,3,a\n", "d.csv"), HasSubstr("d.csv:4: name '1' was already used"));
  EXPECT_THAT(refused("s,x,y\n,1,a\n2,2,b\n", "d.csv"), HasSubstr("d.csv:2: the first row must name"));
}

TEST_F(Csv, AColumnHoldsTheWeights) {
  asked.weight = "w";
  const Dataset data = read("x,y,w\n1,a,2\n2,b,0.5\n", "d");
  EXPECT_EQ(canonical(data), "|a 1:1|b 1:2");
  EXPECT_THAT(data.weights, ElementsAre(2, 0.5));
  EXPECT_EQ(like_training("x,y\n3,a\n"), "|a 1:3");
  for (const char* weight : {"-1", "nan", "inf", ""}) {
    EXPECT_THAT(refused(fmt::format("x,y,w\n1,a,2\n2,b,{}\n", weight), "d"), HasSubstr("d:3: the weight")) << weight;
  }
}

}  // namespace
}  // namespace ssvm::test
