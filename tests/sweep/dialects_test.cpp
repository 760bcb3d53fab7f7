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

}  // namespace
}  // namespace ssvm::test
