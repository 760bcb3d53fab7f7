#include <ssvm/labels.hpp>

#include "data/limits.hpp"
#include "readers/reading.hpp"

namespace ssvm::test {
namespace {

using Svmlight = Reading;

TEST_F(Svmlight, FilesAsOtherToolsWriteThemReadAsTheCleanOne) {
  for (const char* text :
       {"a 1:0.5 3:2\nb 2:-1\n", "a 3:2 1:0.5\nb 2:-1", "\357\273\277a 1:0.5 3:2\r\nb 2:-1\r\n",
        "a 1:.5 3:2.\rb 2:-1\r", "# made by hand\n\n  a\t1:5e-1   3:+2 # first\n \nb 1:0 2:-1.0 \n\n"}) {
    EXPECT_EQ(canonical(read(text, "d")), "|a 1:0.5 3:2|b 2:-1") << text;
  }
}

TEST_F(Svmlight, AnIndexIsANameOfUpTo64Bits) {
  const Dataset data = read("1 0:1 18446744073709551615:2\n2 4000000000:3\n", "d");
  EXPECT_THAT(data.rows.ids(), ElementsAre(0, 4000000000, UINT64_MAX));
  EXPECT_EQ(data.rows.width(), 3);
}

TEST_F(Svmlight, LabelsAndQidsAreAnyText) {
  EXPECT_EQ(canonical(read("C# qid:x-1 1:1\né:2 qid:x-1 1:2\n<b> qid:0 1:3\n", "d")), "|C# 1:1 é:2 1:2|<b> 1:3");
}

TEST(Labels, SpellingsOfANumberMergeOnlyAmongNumbers) {
  Labels labels;
  for (const char* label : {"10", "+1", "1", "1.0", "-1", "2", "9007199254740993", "9007199254740992"})
    labels.add(label);
  EXPECT_EQ(labels.size(), 6);
  Labels numbers;
  for (const char* label : {"10", "+1", "1e0", "2"}) numbers.add(label);
  EXPECT_THAT(numbers.sorted().names(), ElementsAre("+1", "2", "10"));
  numbers.add("a");
  EXPECT_THAT(numbers.sorted().names(), ElementsAre("+1", "10", "1e0", "2", "a"));
  EXPECT_EQ(numbers.find("1e0"), 2);
  EXPECT_EQ(numbers.find("2.0"), SSVM_UNSEEN);
}

TEST_F(Svmlight, FaultsAreRefusedWithFileLineAndCause) {
  for (const auto& [line, cause] : std::map<std::string, std::string>{{"b 1:nan", "not a finite number"},
                                                                      {"b 1:-inf", "not a finite number"},
                                                                      {"b 1:1e999", "not a finite number"},
                                                                      {"b 1:1,5", "'1:1,5'"},
                                                                      {"b 2:1 1:1 2:3", "index 2 is given twice"},
                                                                      {"b 1:", "'1:'"},
                                                                      {"b 7", "INDEX:VALUE"},
                                                                      {"b -1:2", "whole number"},
                                                                      {"b 18446744073709551616:1", "whole number"},
                                                                      {"b qid:1 1:1", "qid"},
                                                                      {"caf\xE9 1:1", "data.encoding"}}) {
    EXPECT_THAT(refused("a 1:1\n\n" + line + "\na 1:1\n", "d.txt"), AllOf(HasSubstr("d.txt:3:"), HasSubstr(cause)));
  }
  EXPECT_THAT(refused("a qid:1 1:1\na qid:2 1:1\nb qid:1 1:1\n", "d.txt"),
              AllOf(HasSubstr("d.txt:3:"), HasSubstr("already used from line 1")));
  EXPECT_THAT(refused("\n# nothing\n", "d.txt"), AllOf(HasSubstr("d.txt:1:"), HasSubstr("empty")));
}

TEST_F(Svmlight, LinesAreCountedAcrossBlocks) {
  std::string text;
  for (int line = 0; line < 100000; ++line) text += "ab 1:1 2:2\r\n";
  EXPECT_EQ(read(text, "d").size(), 100000);
  EXPECT_THAT(refused(text + "a 1:x\r\n" + text + "a 1:y\r\n", "d"), HasSubstr("d:100001:"));
}

TEST_F(Svmlight, ArchivesReadAsPlainFilesUnlessTruncated) {
  std::string text;
  for (int line = 0; line < 3000; ++line) text += fmt::format("{} {}:{}\n", line % 3, line, line * 0.37);
  const Dataset plain = read(text, "plain");
  for (const std::string tool : {"gzip", "bzip2", "xz"}) {
    const std::string archive = scratch.ok(tool + " < plain");
    const Dataset unpacked = read(archive, "packed");
    EXPECT_EQ(canonical(unpacked), canonical(plain));
    EXPECT_EQ(unpacked.content_hash, plain.content_hash);
    EXPECT_EQ(read(archive + archive, "packed").size(), 6000) << tool;
    for (const std::size_t kept : {archive.size() / 2, archive.size() - 3}) {
      EXPECT_THAT(refused(archive.substr(0, kept), "cut"), AllOf(HasSubstr("cut:"), HasSubstr("truncated"))) << tool;
    }
  }
}

TEST_F(Svmlight, BytesBecomeTextAsTheEncodingSays) {
  scratch.write("utf8", "café 1:1\nthé 1:2\n");
  for (const std::string encoding : {"windows-1252", "utf-16"}) {
    const std::string bytes = scratch.ok("iconv -f utf-8 -t " + encoding + " utf8");
    asked.encoding = "utf-8";
    EXPECT_THAT(refused(bytes, "d"), AllOf(HasSubstr("d:1:"), HasSubstr("data.encoding")));
    asked.encoding = encoding;
    EXPECT_EQ(canonical(read(bytes, "d")), "|café 1:1|thé 1:2");
  }
}

TEST_F(Svmlight, LimitsAreRefusedAsSoonAsTheyArePassed) {
  scratch.ok(fmt::format("yes 'a qid:1' | head -n {} > long; head -c {} /dev/zero | tr '\\0' a | gzip -1 > wide",
                         limits::example_lines + 1, limits::line_bytes + 1000000));
  EXPECT_THAT(refusal([&] { read_data({scratch / "long"}, schema, Purpose::training); }),
              HasSubstr("long:1000001: the example is longer than the limit"));
  EXPECT_THAT(refusal([&] { read_data({scratch / "wide"}, schema, Purpose::training); }),
              HasSubstr("wide:1: the line is longer than the limit"));
}

TEST_F(Svmlight, ANumberTooSmallForADoubleIsZero) {
  EXPECT_EQ(canonical(read("a 1:1e-400 2:1\nb 1:-1e-400 2:2\n", "d")), "|a 2:1|b 2:2");
}

TEST_F(Svmlight, AListOfLabelsMayHaveSpaces) {
  EXPECT_EQ(canonical(read("a, c 1:1\nb ,c , d 2:1\nb, 3:1\n", "d")), "|a,c 1:1|b,c,d 2:1|b, 3:1");
}

TEST_F(Svmlight, TheExtremeClassificationHeaderIsNoExample) {
  const Dataset data = read("3 2 2\n1 0:1 1:1\n 0:1\n0 1:1\n", "d");
  EXPECT_EQ(canonical(data), "|1 0:1 1:1| 0:1|0 1:1");
  EXPECT_EQ(data.kind, SSVM_LABEL_SETS);
  EXPECT_EQ(read("2 2 2\n1 0:1\n \n0 1:1\n", "d").size(), 2);
  EXPECT_EQ(read("3 2 2\n1 0:1\n \n0 1:1\n", "d").size(), 3);
  EXPECT_THAT(texts_of(read("3 2 2\n1 0:1\n0 1:1\n", "d").notes),
              ElementsAre(HasSubstr("announces 3 rows, and the file has 2")));
}

TEST_F(Svmlight, ACostIsItsExamplesWeight) {
  EXPECT_THAT(read("a 1:1\nb cost:2.5 1:2\na 1:3\n", "d").weights, ElementsAre(1, 2.5, 1));
  EXPECT_THAT(read("a cost:2 qid:1 1:1\nb qid:1 1:2\na qid:2 cost:3 1:3\n", "d").weights, ElementsAre(2, 3));
  for (const char* line : {"b cost:-1 1:2", "b cost:nan 1:2", "b cost:inf 1:2", "b cost: 1:2"}) {
    EXPECT_THAT(refused(fmt::format("a 1:1\n{}\n", line), "d"), HasSubstr("d:2:")) << line;
  }
  EXPECT_THAT(refused("a cost:0 1:1\nb cost:0 1:2\n", "d"), HasSubstr("every example has the weight zero"));
  EXPECT_THAT(refused("a qid:1 cost:2 1:1\nb qid:1 cost:3 1:2\n", "d"), HasSubstr("d:2: the weight is 3"));
}

}  // namespace
}  // namespace ssvm::test
