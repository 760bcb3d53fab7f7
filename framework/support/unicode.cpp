#include "support/unicode.hpp"

#include <unicode/normalizer2.h>
#include <unicode/unistr.h>

#include "support/error.hpp"
#include "support/text.hpp"

namespace ssvm::unicode {
namespace {

icu::UnicodeString from_utf8(std::string_view text) { return icu::UnicodeString::fromUTF8(text); }

std::string as_utf8(const icu::UnicodeString& text) {
  std::string bytes;
  text.toUTF8String(bytes);
  return bytes;
}

void check(UErrorCode status) {
  if (U_FAILURE(status) != 0) fail("ICU failed: {}", u_errorName(status));
}

}  // namespace

std::string folded(std::string_view text) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Normalizer2* const normalizer = icu::Normalizer2::getNFKCCasefoldInstance(status);
  check(status);
  const std::string result = as_utf8(normalizer->normalize(from_utf8(text), status));
  check(status);
  return std::string(trim(result));
}

}  // namespace ssvm::unicode
