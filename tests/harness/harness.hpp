#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace ssvm::test {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string source_path(const std::string& relative);
std::string build_path(const std::string& relative);

struct Outcome {
  int status;  // 128 + the signal, if one ended it
  std::string out, err;
};

/// A folder that is removed with all that it holds.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::string operator/(const std::string& name) const { return root_ / name; }
  /// Returns the file's path.
  std::string write(const std::string& name, const std::string& bytes) const;
  std::string read(const std::string& name) const;

  /// Runs a bash command here, with the build's `ssvm` first on the path.
  Outcome run(const std::string& command) const;
  /// Likewise, and returns standard output; the test fails unless the status is 0.
  std::string ok(const std::string& command) const;

 private:
  fs::path root_;
};

/// The message of the InputError that `body` must throw.
std::string refusal(const std::function<void()>& body);

std::vector<std::string> lines_of(std::string_view text);

}  // namespace ssvm::test
