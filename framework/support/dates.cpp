#include "support/dates.hpp"

#include <unicode/smpdtfmt.h>

#include <algorithm>
#include <vector>

#include "support/text.hpp"

namespace ssvm {

struct DatePattern::Parser {
  explicit Parser(const std::string& pattern)
      : format(icu::UnicodeString::fromUTF8(pattern), icu::Locale::getUS(), status) {
    if (U_FAILURE(status) != 0) return;
    format.setTimeZone(*icu::TimeZone::getGMT());
    format.setCalendarLenient(0);
  }

  UErrorCode status = U_ZERO_ERROR;
  icu::SimpleDateFormat format;
};

DatePattern::DatePattern(const std::string& pattern) : parser_(std::make_shared<Parser>(pattern)) {}

std::optional<double> DatePattern::parse(std::string_view text) const {
  if (U_FAILURE(parser_->status) != 0) return std::nullopt;
  const icu::UnicodeString letters = icu::UnicodeString::fromUTF8(text);
  icu::ParsePosition end;
  const double date = parser_->format.parse(letters, end);
  return end.getErrorIndex() < 0 && end.getIndex() == letters.length() ? std::optional(date) : std::nullopt;
}

std::optional<double> to_date(std::string_view text) {
  constexpr std::size_t day_length = 10;
  if (text.size() < day_length || text[4] != '-' || text[7] != '-' || !is_digits(text.substr(0, 4)))
    return std::nullopt;
  thread_local const std::vector patterns{DatePattern("yyyy-MM-dd"),
                                          DatePattern("yyyy-MM-dd HH:mm:ss"),
                                          DatePattern("yyyy-MM-dd HH:mm"),
                                          DatePattern("yyyy-MM-dd HH:mm:ss.SSS"),
                                          DatePattern("yyyy-MM-dd HH:mm:ssXXX"),
                                          DatePattern("yyyy-MM-dd HH:mm:ss.SSSXXX")};
  std::string spaced(text);
  std::ranges::replace(spaced, 'T', ' ');
  for (const DatePattern& pattern : patterns) {
    if (const std::optional<double> date = pattern.parse(spaced)) return date;
  }
  return std::nullopt;
}

}  // namespace ssvm
