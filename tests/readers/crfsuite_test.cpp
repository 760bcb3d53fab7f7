#include "readers/read.hpp"
#include "readers/reading.hpp"
#include "support/hash.hpp"

namespace ssvm::test {
namespace {

struct Crfsuite : Reading {
  Crfsuite() { asked.format = "crfsuite"; }

  static double value_of(const Dataset& data, std::size_t line, const std::string& name) {
    const RowView row = data.rows[line];
    for (std::size_t k = 0; k < row.size; ++k) {
      if (data.rows.ids()[row.column[k]] == hash(name)) return row.value[k];
    }
    return 0;
  }
};

TEST_F(Crfsuite, AttributesHaveNamesAndValues) {
  const Dataset data = read("A\tw=New York\tlen:0.5\tlen:2\nB\\:x\tt=12\\:30:-1\ta\\\\\tw=a:b\t\n\n\nA\n", "d");
  EXPECT_THAT(data.example_start, ElementsAre(0, 2, 3));
  EXPECT_STREQ(data.labels[1], "B:x");
  EXPECT_EQ(value_of(data, 0, "w=New York"), 1);
  EXPECT_EQ(value_of(data, 0, "len"), 2.5);
  EXPECT_EQ(value_of(data, 1, "t=12:30"), -1);
  EXPECT_EQ(value_of(data, 1, "a\\"), 1);
  EXPECT_EQ(value_of(data, 1, "w=a:b"), 1);
  EXPECT_THAT(texts_of(data.notes), ElementsAre(HasSubstr("d:2: a colon")));
  EXPECT_EQ(with_predictions(data, schema, std::vector<std::string>{"x", "y", "z"}), "x\ny\n\nz\n\n");
}

TEST_F(Crfsuite, ASpoiltValueIsRefusedWithItsLine) {
  for (const char* value : {"nan", "1,5", "1e999"}) {
    EXPECT_THAT(refused(fmt::format("A\tx:1\nB\tx:{}\n", value), "d"), HasSubstr("d:2: the value")) << value;
  }
  EXPECT_THAT(refused("A\tx:1\nB x:2\n", "d"), HasSubstr("d:2: expected tabs"));
}

}  // namespace
}  // namespace ssvm::test
