#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "data/dataset.hpp"
#include "readers/schema.hpp"
#include "support/error.hpp"

namespace ssvm {

/// A path names an environment variable that this machine lacks.
struct UnsetVariable : InputError {
  using InputError::InputError;
};

/// `key = value, value, ...`, as text.
struct Assignment {
  /// One of the values as a path, with ${VARIABLE} replaced.
  std::string path(const std::string& value) const;

  std::string key;
  std::vector<std::string> values;
  std::string origin;            // "file:line", or the flag
  std::filesystem::path folder;  // that relative paths start from
};

/// `[variant NAME]` or `[figure NAME]`.
struct NamedSection {
  std::string name, origin;
  std::vector<Assignment> assignments;
};

/// What an experiment file and the flags say, before any of it is checked.
struct Experiment {
  static Experiment read(const std::filesystem::path& file);
  static Experiment parse(std::string_view text, const std::filesystem::path& file);

  /// Applies `section.key=value, ...`, which replaces that key everywhere, in variants too.
  void set(const std::string& flag);

  std::string source = "the command line";
  std::string default_name = "model";
  std::vector<Assignment> assignments;
  std::vector<NamedSection> variants, figures;
  /// A program's own examples, in place of data.train. It reads them as the schema asks, and settles that for files
  /// that hold the like.
  std::function<Dataset(Schema&)> given_data = {};
};

}  // namespace ssvm
