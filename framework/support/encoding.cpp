#include "support/encoding.hpp"

#include <iconv.h>

#include <cstdint>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm {

bool to_utf8(std::string bytes, const std::string& encoding, std::string& text) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    refuse("data.encoding: {} is not an encoding that `iconv --list` knows", cite(encoding));
  }
  text.resize(4 * bytes.size());
  char* from = bytes.data();
  char* to = text.data();
  std::size_t left = bytes.size();
  std::size_t room = text.size();
  iconv(converter, &from, &left, &to, &room);
  // Some converters hold a letter back, in case an accent follows it.
  iconv(converter, nullptr, nullptr, &to, &room);
  iconv_close(converter);
  text.resize(text.size() - room);
  return left == 0;
}

void refuse_encoding(const std::string& where, const std::string& encoding) {
  refuse(
      "{}: the text is not {}; save the file as UTF-8, or name its encoding in data.encoding "
      "(such as windows-1252 or utf-16)",
      where, encoding);
}

void require_utf8(std::string_view text, const std::string& where) {
  std::string copy;
  if (!to_utf8(std::string(text), "UTF-8", copy)) refuse_encoding(where, "UTF-8");
}

}  // namespace ssvm
