// Dates as milliseconds since 1970. One with no zone is taken to be in UTC, so that no machine's zone changes a result.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace ssvm {

/// 2020-01-31, perhaps with a time of day and a zone, as ISO 8601 has them.
std::optional<double> to_date(std::string_view text);

/// A pattern such as dd/MM/yyyy, in the syntax of Java and ICU.
class DatePattern {
 public:
  explicit DatePattern(const std::string& pattern);

  std::optional<double> parse(std::string_view text) const;

 private:
  struct Parser;
  std::shared_ptr<Parser> parser_;
};

}  // namespace ssvm
