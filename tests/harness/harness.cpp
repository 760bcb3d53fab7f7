#include "harness/harness.hpp"

#include <sys/wait.h>

#include <cstdlib>
#include <fstream>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace ssvm::test {

std::string source_path(const std::string& relative) { return fs::path(SSVM_SOURCE) / relative; }
std::string build_path(const std::string& relative) { return fs::path(SSVM_BUILD) / relative; }

Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "ssvm-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail("cannot make a scratch folder");
  root_ = name;
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(root_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& bytes) const {
  fs::create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name, std::ios::binary) << bytes;
  return root_ / name;
}

std::string Scratch::read(const std::string& name) const { return read_bytes(root_ / name); }

Outcome Scratch::run(const std::string& command) const {
  write(".command", fmt::format("unset SSVM_PLUGIN_PATH\nPATH='{}':$PATH\nSOURCE='{}'\nBUILD='{}'\n{}\nexit $?\n",
                                build_path("bin"), SSVM_SOURCE, SSVM_BUILD, command));
  const int status =
      std::system(fmt::format("cd '{}' && bash .command </dev/null >.out 2>.err", root_.string()).c_str());
  return {WEXITSTATUS(status), read(".out"), read(".err")};
}

std::string Scratch::ok(const std::string& command) const {
  const Outcome outcome = run("set -e\n" + command);
  EXPECT_EQ(outcome.status, 0) << command << '\n' << outcome.out << outcome.err;
  return outcome.out;
}

std::string refusal(const std::function<void()>& body) {
  try {
    body();
  } catch (const InputError& error) {
    return error.what();
  }
  ADD_FAILURE() << "the input was accepted";
  return {};
}

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) lines.emplace_back(take_line(text));
  return lines;
}

}  // namespace ssvm::test
