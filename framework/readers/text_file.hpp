#pragma once

#include <cstdint>
#include <fstream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "support/encoding.hpp"

namespace ssvm {

/// A file, or "-" for standard input, as UTF-8 with \n line ends and no byte order mark.
/// It may be compressed with gzip, bzip2 or xz.
class TextFile {
 public:
  /// `head` is what has been taken from standard input already.
  explicit TextFile(std::string path, const std::string& encoding = "utf-8", std::string head = {});
  /// UTF-8 that is at hand, as a part of a longer stream.
  TextFile(std::string name, std::string text, std::size_t first_line);

  /// The next run of whole lines; empty at the end.
  std::string next_lines();
  /// All that is left.
  std::string rest();
  /// The start of what is left, without consuming it.
  std::string_view preview();

  /// The name for messages.
  const std::string& name() const { return name_; }
  /// Of the text read so far.
  std::uint64_t content_hash() const { return hash_; }
  /// The number of the first line that next_lines() will give.
  std::size_t line() const { return line_; }

 private:
  void start(const std::string& encoding);
  void read_block(std::string& bytes);
  bool read_more();
  void prepare_lines();

  std::string name_;
  std::ifstream file_;
  std::unique_ptr<std::istream> bytes_;
  std::string encoding_;
  std::optional<Decoder> decoder_;  // unless that is UTF-8
  std::string unfinished_;          // read, but not yet known to end a line
  std::string ready_;
  std::uint64_t hash_ = 0;
  std::size_t line_ = 1;
};

}  // namespace ssvm
