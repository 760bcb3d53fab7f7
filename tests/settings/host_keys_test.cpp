#include "settings/host_keys.hpp"

#include <regex>
#include <set>

#include "harness/harness.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace ssvm::test {
namespace {

std::string manual() {
  std::string text;
  for (const char* page : {"docs/experiments.md", "docs/data.md", "docs/learners.md"})
    text += read_bytes(source_path(page));
  return text;
}

TEST(HostKeys, TheDocsGiveEachWithItsDefaultAndItsChoices) {
  const std::string docs = manual();
  for (const HostKey& key : host_keys()) {
    const std::string name = '`' + key.name + '`';
    EXPECT_NE(docs.find(name), std::string::npos) << name;
    if (const auto usual = key.get({})) {
      const std::string value = std::regex_replace(to_text(*usual), std::regex(R"(\.)"), R"(\.)");
      const std::regex stated(name + R"( (\| `?|\())" + value + R"((?!\.?\w))");
      EXPECT_TRUE(std::regex_search(docs, stated)) << name << " is " << to_text(*usual);
    }
    for (const std::string& choice : words(key.choices != nullptr ? key.choices : "")) {
      EXPECT_NE(docs.find('`' + choice + '`'), std::string::npos) << name << " may be " << choice;
    }
  }
}

TEST(HostKeys, TheDocsNameNoOtherKeyInTheirSections) {
  const std::string docs = manual();
  const std::regex named(R"(`((experiment|data|learner|kernel|objective|solver|evaluation)\.\w+))");
  for (std::sregex_iterator match(docs.begin(), docs.end(), named); match != std::sregex_iterator(); ++match) {
    EXPECT_EQ(std::ranges::count(host_keys(), match->str(1), &Key::name), 1) << match->str(1);
  }
}

TEST(HostKeys, EachFillsAMemberOfItsOwn) {
  std::set<std::string> names;
  for (const HostKey& key : host_keys()) {
    EXPECT_TRUE(names.insert(key.option()).second) << key.name;
    const bool is_number = key.type == SSVM_NUMBER || key.type == SSVM_INTEGER;
    const Value value = is_number ? Value(7.0) : Value(key.choices != nullptr ? words(key.choices).back() : "x:1");
    TrialOptions options;
    key.set(options, value);
    for (const HostKey& other : host_keys()) {
      EXPECT_TRUE(other.get(options) == (&other == &key ? value : other.get({}))) << key.name << ", " << other.name;
    }
  }
}

}  // namespace
}  // namespace ssvm::test
