#include "support/unicode.hpp"

#include <unicode/locid.h>
#include <unicode/normalizer2.h>
#include <unicode/regex.h>
#include <unicode/uchar.h>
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

std::string lower_case(std::string_view text) { return as_utf8(from_utf8(text).toLower(icu::Locale::getRoot())); }

std::string shape(std::string_view text) {
  const icu::UnicodeString letters = from_utf8(text);
  icu::UnicodeString result;
  UChar32 last = 0;
  for (std::int32_t at = 0; at < letters.length(); at = letters.moveIndex32(at, 1)) {
    UChar32 kind = letters.char32At(at);
    const auto category = U_GET_GC_MASK(kind);
    if ((category & U_GC_M_MASK) != 0) continue;  // an accent belongs to its letter
    if ((category & U_GC_L_MASK) != 0) kind = (category & (U_GC_LU_MASK | U_GC_LT_MASK)) != 0 ? u'X' : u'x';
    if ((category & U_GC_ND_MASK) != 0) kind = u'd';
    if (kind != last) result.append(kind);
    last = kind;
  }
  return as_utf8(result);
}

std::vector<std::string> words_of(std::string_view text) {
  const icu::UnicodeString letters = from_utf8(text).toLower(icu::Locale::getRoot()).append(u' ');
  std::vector<std::string> found;
  std::int32_t start = 0;
  for (std::int32_t at = 0; at < letters.length(); at = letters.moveIndex32(at, 1)) {
    const UChar32 letter = letters.char32At(at);
    if (letter == u'_' || (U_GET_GC_MASK(letter) & (U_GC_L_MASK | U_GC_M_MASK | U_GC_N_MASK)) != 0) continue;
    if (letters.hasMoreChar32Than(start, at - start, 1) != 0)
      found.push_back(as_utf8(letters.tempSubStringBetween(start, at)));
    start = letters.moveIndex32(at, 1);
  }
  return found;
}

struct Pattern::Matcher {
  Matcher(const icu::UnicodeString& expression, UErrorCode& status) : regex(expression, 0, status) {}
  icu::RegexMatcher regex;
};

Pattern::Pattern(const std::string& expression) {
  UErrorCode status = U_ZERO_ERROR;
  matcher_ = std::make_shared<Matcher>(from_utf8(expression), status);
  if (U_FAILURE(status) != 0) refuse("the regular expression is malformed");
}

std::optional<std::string> Pattern::find(std::string_view text) const {
  const icu::UnicodeString letters = from_utf8(text);
  UErrorCode status = U_ZERO_ERROR;
  matcher_->regex.reset(letters);
  // ICU counts in tens of thousands of steps, so the limit is the same on every machine.
  matcher_->regex.setTimeLimit(100 + letters.length() / 100, status);
  const bool is_found = matcher_->regex.find(status) != 0;
  if (status == U_REGEX_TIME_OUT) refuse("backtracks for too long");
  const std::optional<std::string> found =
      is_found ? std::optional(as_utf8(matcher_->regex.group(status))) : std::nullopt;
  check(status);
  return found;
}

}  // namespace ssvm::unicode
