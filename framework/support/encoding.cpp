#include "support/encoding.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdint>

#include "support/text.hpp"

namespace ssvm {

Decoder::Decoder(const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    refuse("data.encoding: {} is not an encoding that `iconv --list` knows", cite(encoding));
  }
  converter_.reset(converter, iconv_close);
}

bool Decoder::add(std::string_view bytes, std::string& text) {
  waiting_ += bytes;
  char* from = waiting_.data();
  std::size_t left = waiting_.size();
  std::size_t room = 4 * (left + 2);
  text.resize(text.size() + room);
  char* to = text.data() + text.size() - room;
  iconv(converter_.get(), &from, &left, &to, &room);
  const bool is_valid = left == 0 || (errno == EINVAL && !bytes.empty());
  // Some converters hold a letter back, in case an accent follows it.
  if (bytes.empty()) iconv(converter_.get(), nullptr, nullptr, &to, &room);
  text.resize(text.size() - room);
  waiting_.erase(0, waiting_.size() - left);
  return is_valid;
}

void refuse_encoding(const std::string& where, const std::string& encoding) {
  throw EncodingError(
      fmt::format("{}: the text is not {}; name its encoding in data.encoding, or in --encoding of ssvm predict "
                  "(such as utf-8, windows-1252 or utf-16)",
                  where, encoding));
}

bool is_utf8(std::string_view text) {
  Decoder decoder("UTF-8");
  std::string copy;
  return decoder.add(text, copy) && decoder.add({}, copy);
}

void require_utf8(std::string_view text, const std::string& where) {
  if (!is_utf8(text)) refuse_encoding(where, "UTF-8");
}

}  // namespace ssvm
