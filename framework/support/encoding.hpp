#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "support/error.hpp"

namespace ssvm {

/// Bytes that are not text in the encoding that they were read in.
struct EncodingError : InputError {
  using InputError::InputError;
};

/// Turns a stream into UTF-8, a piece at a time.
class Decoder {
 public:
  explicit Decoder(const std::string& encoding);

  /// Appends as much as is valid, and says whether that was all. An empty piece ends the stream.
  bool add(std::string_view bytes, std::string& text);

 private:
  std::shared_ptr<void> converter_;
  std::string waiting_;  // the start of a character
};

/// `where` is a file and line.
[[noreturn]] void refuse_encoding(const std::string& where, const std::string& encoding);
bool is_utf8(std::string_view text);
void require_utf8(std::string_view text, const std::string& where);

}  // namespace ssvm
